//! Class files, as far as the translator needs them. A method is decoded when it is first called.

mod code;
mod decode;
pub mod descriptor;

use std::cell::OnceCell;
use std::rc::Rc;

use noak::reader::{self, AttributeContent};
use noak::{AccessFlags, MStr};

pub use code::{Code, Constant, DynamicCall, Instruction};

use crate::contract::{Member, Name};

/// Why a class file or a method cannot be read, as a clause.
#[derive(Clone, Debug)]
pub enum Unreadable {
    Damaged(String),
    Unsupported(String),
}

impl From<noak::error::DecodeError> for Unreadable {
    fn from(error: noak::error::DecodeError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<&str> for Unreadable {
    fn from(damage: &str) -> Self {
        Self::Damaged(damage.to_owned())
    }
}

pub struct Class {
    pub name: Name,
    pub parent: Option<Name>,
    pub interfaces: Vec<Name>,
    pub file: Name,
    pub fields: Vec<Declaration>,
    pub methods: Vec<Declaration>,
    bytes: Vec<u8>,
    code: Vec<OnceCell<Result<Rc<Code>, Unreadable>>>,
}

pub struct Declaration {
    pub member: Member,
    pub flags: AccessFlags,
}

impl Declaration {
    pub fn is_static(&self) -> bool {
        self.flags.contains(AccessFlags::STATIC)
    }

    pub fn matches(&self, wanted: &Member) -> bool {
        self.member.name == wanted.name && self.member.descriptor == wanted.descriptor
    }
}

impl Class {
    pub fn parse(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let class = reader::Class::new(&bytes)?;
        let pool = class.pool();
        let class_name = |index| Ok::<_, Unreadable>(text(pool.retrieve::<reader::cpool::Class>(index)?.name));
        let name = class_name(class.this_class())?;
        let declare = |flags, own_name, descriptor| {
            let member = Member { class: name.clone(), name: text(own_name), descriptor: text(descriptor) };
            Declaration { member, flags }
        };
        let (mut interfaces, mut fields, mut methods) = (Vec::new(), Vec::new(), Vec::new());
        for interface in class.interfaces() {
            interfaces.push(class_name(interface?)?);
        }
        for field in class.fields() {
            let it = field?;
            fields.push(declare(it.access_flags(), pool.retrieve(it.name())?, pool.retrieve(it.descriptor())?));
        }
        for method in class.methods() {
            let it = method?;
            methods.push(declare(it.access_flags(), pool.retrieve(it.name())?, pool.retrieve(it.descriptor())?));
        }
        let mut file = Name::from("");
        for attribute in class.attributes() {
            if let Ok(AttributeContent::SourceFile(source)) = attribute?.read_content(pool) {
                file = text(pool.retrieve(source.source_file())?);
            }
        }
        let parent = class.super_class().map(class_name).transpose()?;
        let code = methods.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { name, parent, interfaces, file, fields, methods, bytes, code })
    }

    pub fn code(&self, method: usize) -> Result<Rc<Code>, Unreadable> {
        self.code[method]
            .get_or_init(|| decode::method(&self.bytes, method, &self.methods[method].member).map(Rc::new))
            .clone()
    }

    /// What decoding a method for the first time costs, in the units of the limit on work.
    pub fn decoding_cost(&self, method: usize) -> usize {
        if self.code[method].get().is_some() { 0 } else { self.bytes.len() / 16 }
    }
}

fn text(modified: &MStr) -> Name {
    modified.to_str().map_or_else(|| modified.chars_lossy().collect::<String>().into(), Name::from)
}
