//! What is known at one point of one path through the kernel. Objects exist only here, never on the device.

use std::rc::Rc;

use crate::contract::{Lambda, Name, Node, Part, Primitive};
use crate::ir::{BlockId, Element, Value};

/// The number of a [`Kind`]. On the device, it is all that tells the alternatives of a reference apart.
pub type Tag = i32;

pub const NULL: Tag = 0;

#[derive(Clone, Debug)]
pub enum Slot {
    Empty,
    Number(Value),
    Reference(Rc<Reference>),
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub tag: Value,
    /// What it may be, by ascending tag. Empty for the result of something that was refused.
    pub options: Vec<(Tag, Payload)>,
}

impl Reference {
    pub fn option(&self, tag: Tag) -> Option<&Payload> {
        self.options.binary_search_by_key(&tag, |option| option.0).ok().map(|at| &self.options[at].1)
    }

    pub fn narrowed(&self, keep: impl Fn(Tag) -> bool) -> Slot {
        let options = self.options.iter().filter(|option| keep(option.0)).cloned().collect();
        Slot::Reference(Rc::new(Self { tag: self.tag, options }))
    }
}

#[derive(Clone, Debug)]
pub enum Payload {
    Values(Vec<Value>),
    /// An index into [`Path::heap`].
    Object(usize),
}

impl Payload {
    pub const NONE: Self = Self::Values(Vec::new());
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Null,
    Captured {
        node: Node,
        class: Name,
    },
    CapturedLambda {
        node: Node,
        lambda: Rc<Lambda>,
    },
    CapturedObjects {
        node: Node,
        descriptor: Name,
        length: usize,
    },
    /// An enum's constants have consecutive tags.
    Constant {
        node: Node,
        class: Name,
        ordinal: i32,
    },
    /// Why, and what to do instead.
    Unavailable(Name, &'static str),
    Class(Name),
    /// JaCoCo's record of what has run. Writes to it are dropped.
    Probes,
    /// The payload is the address and the length.
    Array(ArrayType),
    /// A string that can only become a message. The payload has the values that the parts name.
    Text(Vec<Part>),
    // The payload of each of the rest is an object.
    Instance(Name),
    Lambda(Rc<Lambda>),
    Objects {
        descriptor: Name,
        length: usize,
    },
    /// One field, the text so far.
    Builder,
    /// The fields are the site and the values for its message.
    Exception(Name),
}

impl Kind {
    /// The class, or an array's descriptor. For a lambda, its interface.
    pub fn class(&self) -> Name {
        match self {
            Self::Captured { class, .. } | Self::Constant { class, .. } => class.clone(),
            Self::Instance(class) | Self::Exception(class) => class.clone(),
            Self::CapturedLambda { lambda, .. } | Self::Lambda(lambda) => lambda.interface.clone(),
            Self::CapturedObjects { descriptor, .. } | Self::Objects { descriptor, .. } => descriptor.clone(),
            Self::Array(array) => array.class.clone(),
            Self::Null | Self::Unavailable(..) => "java/lang/Object".into(),
            Self::Class(_) => "java/lang/Class".into(),
            Self::Probes => "[Z".into(),
            Self::Text(_) => "java/lang/String".into(),
            Self::Builder => "java/lang/StringBuilder".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    /// The descriptor, or a device array's class.
    pub class: Name,
    /// What the innermost arrays hold.
    pub element: Element,
    pub dimensions: usize,
    /// For a local array of arrays, which is one block, the lengths after the first.
    pub inner_lengths: Vec<usize>,
}

impl ArrayType {
    pub fn plain(element: Primitive, dimensions: usize, inner_lengths: &[usize]) -> Self {
        let class = format!("{}{}", "[".repeat(dimensions), char::from(element.letter())).into();
        Self { class, element: Element::Primitive(element), dimensions, inner_lengths: inner_lengths.to_vec() }
    }

    pub fn device(class: &Name) -> Option<Self> {
        let element = match class.strip_prefix("ferrule/")?.strip_suffix("Array")? {
            "Byte" => Element::Primitive(Primitive::Byte),
            "Short" => Element::Primitive(Primitive::Short),
            "Int" => Element::Primitive(Primitive::Int),
            "Long" => Element::Primitive(Primitive::Long),
            "Float" => Element::Primitive(Primitive::Float),
            "Double" => Element::Primitive(Primitive::Double),
            "Float16" => Element::Float16,
            "BFloat16" => Element::BFloat16,
            _ => return None,
        };
        Some(Self { class: class.clone(), element, dimensions: 1, inner_lengths: Vec::new() })
    }

    pub fn is_device(&self) -> bool {
        !self.class.starts_with('[')
    }

    /// The type that Java sees of the innermost elements.
    pub fn primitive(&self) -> Primitive {
        if let Element::Primitive(primitive) = self.element { primitive } else { Primitive::Float }
    }
}

#[derive(Clone, Debug)]
pub struct Object {
    pub fields: Vec<Slot>,
    pub tag: Tag,
    /// The thread's count of objects when it was made. It is dead code unless twins are changed or compared.
    pub identity: Slot,
    /// After `c = flip ? a : b`, the entry for `c` is the same Java object as one of the other two.
    pub may_have_twin: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// Where its code goes. The block has no exit yet.
    pub block: BlockId,
    /// The count of objects, and then the locals and operands of each call in progress. A `long` is one operand.
    pub slots: Vec<Slot>,
    /// Renumbered where paths meet, so a reference that is to outlast a meeting must be in a slot.
    pub heap: Vec<Rc<Object>>,
}

impl Path {
    pub fn size(&self) -> usize {
        1 + self.slots.len() + self.heap.len()
    }

    /// Replaces each value in a payload.
    pub fn map_payloads(&mut self, mut map: impl FnMut(Value) -> Value) {
        let fields = self.heap.iter_mut().flat_map(|object| &mut Rc::make_mut(object).fields);
        for slot in self.slots.iter_mut().chain(fields) {
            let Slot::Reference(reference) = slot else { continue };
            for (_, payload) in &mut Rc::make_mut(reference).options {
                if let Payload::Values(values) = payload {
                    values.iter_mut().for_each(|value| *value = map(*value));
                }
            }
        }
    }
}
