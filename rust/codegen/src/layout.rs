//! Sizes and offsets under each of the three ways in which Ferrule's targets lay out a struct.

use crate::declarations::{Declarations, Shape};
use anyhow::Result;

/// A number for 64-bit targets, 32-bit Linux and 32-bit Windows, in that order.
pub type PerAbi = [usize; 3];

const WORD: PerAbi = [8, 4, 4];
/// 32-bit Linux aligns eight-byte scalars to four bytes.
const LARGEST_ALIGNMENT: PerAbi = [8, 4, 8];

#[derive(Clone, Debug)]
pub struct Layout {
    pub size: PerAbi,
    pub alignment: PerAbi,
    /// Of each field, in C's order.
    pub offsets: Vec<PerAbi>,
}

pub fn per_abi(number: impl FnMut(usize) -> usize) -> PerAbi {
    std::array::from_fn(number)
}

pub fn of(shape: &Shape, declarations: &Declarations) -> Result<Layout> {
    match shape {
        Shape::Array(element, length) => {
            let element = of(element, declarations)?;
            Ok(Layout { size: element.size.map(|size| size * length), ..element })
        }
        Shape::Struct(name) => of_aggregate(name, declarations),
        _ => {
            let size = WORD.map(|word| shape.carrier().size(word));
            Ok(Layout { size, alignment: per_abi(|abi| size[abi].min(LARGEST_ALIGNMENT[abi])), offsets: Vec::new() })
        }
    }
}

fn of_aggregate(name: &str, declarations: &Declarations) -> Result<Layout> {
    let aggregate = declarations.aggregate(name)?;
    let mut whole = Layout { size: [0; 3], alignment: [aggregate.alignment; 3], offsets: Vec::new() };
    for (_, c_type) in &aggregate.fields {
        let field = of(&declarations.shape(c_type)?, declarations)?;
        let offset = if aggregate.is_union {
            [0; 3]
        } else {
            per_abi(|abi| whole.size[abi].next_multiple_of(field.alignment[abi]))
        };
        whole.size = per_abi(|abi| whole.size[abi].max(offset[abi] + field.size[abi]));
        whole.alignment = per_abi(|abi| whole.alignment[abi].max(field.alignment[abi]));
        whole.offsets.push(offset);
    }
    whole.size = per_abi(|abi| whole.size[abi].next_multiple_of(whole.alignment[abi]));
    Ok(whole)
}
