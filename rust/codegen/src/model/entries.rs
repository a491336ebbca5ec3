//! The C functions that the bridge can call, as the machine sees them.

use crate::declarations::{Declarations, Scalar, Shape};
use anyhow::{Context, Result, bail, ensure};

#[derive(Debug)]
pub struct Entry {
    pub export: String,
    pub since: u32,
    /// What to use where a version has dropped it.
    pub successor: Option<String>,
    pub parameters: Vec<CParameter>,
    pub returns: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct CParameter {
    pub name: String,
    pub shape: Shape,
    pub value: Value,
}

/// What a register or the stack holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Scalar(Scalar),
    /// Each supported ABI passes a struct of equal scalars like a struct with one array of them.
    Struct(Scalar, usize),
    /// CUDA aligns it to its size, and Windows passes it as the address of such a copy.
    DoubleComplex,
}

impl Entry {
    pub fn new(export: &str, declarations: &Declarations) -> Result<Self> {
        let function = declarations.functions.get(export).with_context(|| format!("{export} is not declared"))?;
        let parameters = function.parameters.iter().map(|(name, c_type)| {
            let shape = declarations.shape(c_type)?;
            Ok(CParameter { name: name.clone(), value: Value::of(&shape, declarations)?, shape })
        });
        let returns = match declarations.shape(&function.returns)? {
            Shape::Void => None,
            shape => Some(Value::of(&shape, declarations)?),
        };
        let parameters = parameters.collect::<Result<_>>().context(export.to_owned())?;
        Ok(Self { export: export.to_owned(), since: function.since, successor: None, parameters, returns })
    }

    pub fn returned_scalar(&self) -> Option<Scalar> {
        if let Some(Value::Scalar(scalar)) = self.returns { Some(scalar) } else { None }
    }

    /// Java gives the address for such a result, after the parameters.
    pub fn returns_struct(&self) -> bool {
        matches!(self.returns, Some(Value::Struct(..) | Value::DoubleComplex))
    }
}

impl Value {
    fn of(shape: &Shape, declarations: &Declarations) -> Result<Self> {
        if !matches!(shape, Shape::Struct(_) | Shape::Array(..)) {
            return Ok(Self::Scalar(shape.carrier()));
        }
        let scalars = scalars(shape, declarations)?;
        ensure!(scalars.iter().all(|it| *it == scalars[0]), "a struct of mixed fields cannot be passed by value");
        let is_double_complex = matches!(shape, Shape::Array(..)) && scalars[0] == Scalar::Double;
        Ok(if is_double_complex { Self::DoubleComplex } else { Self::Struct(scalars[0], scalars.len()) })
    }

    /// What Java passes for it; a struct goes by its address.
    pub fn carrier(self) -> Scalar {
        match self {
            Self::Scalar(scalar) => scalar,
            _ => Scalar::Word,
        }
    }
}

fn scalars(shape: &Shape, declarations: &Declarations) -> Result<Vec<Scalar>> {
    Ok(match shape {
        Shape::Array(element, length) => scalars(element, declarations)?.repeat(*length),
        Shape::Struct(name) if declarations.aggregate(name)?.is_union => bail!("a union cannot be passed by value"),
        Shape::Struct(name) => {
            let fields = declarations.aggregate(name)?.fields.iter();
            fields.map(|(_, it)| scalars(&declarations.shape(it)?, declarations)).collect::<Result<Vec<_>>>()?.concat()
        }
        other => vec![other.carrier()],
    })
}
