//! The contract as bytes, for a host in another language. The README has the format.

use crate::contract::*;

/// A stack that is enough for any translation within the limits, also in a debug build.
pub const STACK_BYTES: usize = 8 << 20;

/// Carries a question to the host, and brings back its answer.
pub type Ask<'a> = &'a mut dyn FnMut(&[u8]) -> Result<Vec<u8>, HostFailed>;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// The request or an answer does not follow the format.
    Malformed,
    HostFailed,
}

pub fn translate(request: &[u8], ask: Ask<'_>) -> Result<Vec<u8>, Error> {
    let request = Reader(request).request().ok_or(Error::Malformed)?;
    let mut host = Remote { ask, malformed: false };
    let mut reply = Writer::default();
    match crate::translate(&request, &mut host) {
        Ok(translation) => reply.byte(1).translation(&translation),
        Err(Failure::Refused(refusals)) => reply
            .byte(0)
            .list(&refusals, |to, refusal| to.text(&refusal.what).text(refusal.instead).stack(&refusal.stack)),
        Err(Failure::Host) => return Err(if host.malformed { Error::Malformed } else { Error::HostFailed }),
    };
    Ok(reply.0)
}

struct Remote<'a> {
    ask: Ask<'a>,
    malformed: bool,
}

impl Remote<'_> {
    fn ask<T>(&mut self, question: &Writer, read: fn(&mut Reader) -> Option<T>) -> Result<T, HostFailed> {
        let answer = read(&mut Reader(&(self.ask)(&question.0)?));
        self.malformed |= answer.is_none();
        answer.ok_or(HostFailed)
    }
}

impl Host for Remote<'_> {
    fn class(&mut self, name: &str) -> Result<Result<Vec<u8>, Name>, HostFailed> {
        self.ask(Writer::default().byte(0).text(name), |from| {
            Some(if from.flag()? { Ok(from.bytes()?.to_vec()) } else { Err(from.text()?) })
        })
    }

    fn field(&mut self, object: Node, field: &Member) -> Result<Captured, HostFailed> {
        self.ask(Writer::default().byte(1).int(object).member(field), |from| from.captured())
    }

    fn static_field(&mut self, field: &Member) -> Result<Captured, HostFailed> {
        self.ask(Writer::default().byte(2).member(field), |from| from.captured())
    }

    fn element(&mut self, container: Node, index: usize) -> Result<Captured, HostFailed> {
        self.ask(Writer::default().byte(3).int(container).count(index), |from| from.captured())
    }

    fn enum_constants(&mut self, class: &str) -> Result<Vec<Captured>, HostFailed> {
        self.ask(Writer::default().byte(4).text(class), |from| (0..from.count()?).map(|_| from.captured()).collect())
    }

    fn table(&mut self, array: Node) -> Result<Option<Vec<i64>>, HostFailed> {
        self.ask(Writer::default().byte(5).int(array), |from| match from.flag()? {
            true => (0..from.count()?).map(|_| from.long()).collect::<Option<_>>().map(Some),
            false => Some(None),
        })
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.take().map(u8::from_be_bytes)
    }

    fn flag(&mut self) -> Option<bool> {
        Some(self.byte()? != 0)
    }

    fn int(&mut self) -> Option<i32> {
        self.take().map(i32::from_be_bytes)
    }

    fn long(&mut self) -> Option<i64> {
        self.take().map(i64::from_be_bytes)
    }

    fn count(&mut self) -> Option<usize> {
        self.int()?.try_into().ok()
    }

    fn bytes(&mut self) -> Option<&[u8]> {
        let count = self.count()?;
        self.0.split_off(..count)
    }

    fn text(&mut self) -> Option<Name> {
        Some(String::from_utf8_lossy(self.bytes()?).into())
    }

    fn primitive(&mut self) -> Option<Primitive> {
        Primitive::from_letter(self.byte()?)
    }

    fn request(&mut self) -> Option<Request> {
        let (dimensions, long_indexes) = (self.byte()?, self.byte()? == b'J');
        let (dimensions, is_function) = match dimensions {
            0..=3 => (dimensions, false),
            4 if long_indexes => (1, true),
            _ => return None,
        };
        Some(Request { dimensions, long_indexes, is_function, body: self.captured()? })
    }

    fn captured(&mut self) -> Option<Captured> {
        let node = self.int()?;
        let shape = match self.byte()? {
            0 => Shape::Null,
            1 => Shape::Primitive { primitive: self.primitive()?, fixed: self.flag()?.then_some(self.long()?) },
            2 => Shape::Array { element: self.primitive()?, dimensions: self.byte().filter(|&it| it > 0)? },
            3 => Shape::DeviceArray { class: self.text()? },
            4 => Shape::Object { class: self.text()? },
            5 => Shape::Lambda(Lambda {
                interface: self.text()?,
                markers: Vec::new(),
                invocation: match self.byte()? {
                    5 | 9 => Invocation::Virtual,
                    6 => Invocation::Static,
                    7 => Invocation::Special,
                    8 => Invocation::Constructor,
                    _ => return None,
                },
                target: Member { class: self.text()?, name: self.text()?, descriptor: self.text()? },
                captures: self.count()?,
            }),
            6 => Shape::Enum { class: self.text()?, fixed: self.flag()?.then_some(self.count()?) },
            7 => Shape::Objects { descriptor: self.text()?, length: self.count()? },
            8 => Shape::String(self.text()?),
            9 => Shape::Unavailable(self.text()?),
            _ => return None,
        };
        Some(Captured { node, shape })
    }
}

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn byte(&mut self, value: u8) -> &mut Self {
        self.put(&[value])
    }

    fn int(&mut self, value: i32) -> &mut Self {
        self.put(&value.to_be_bytes())
    }

    fn count(&mut self, value: usize) -> &mut Self {
        self.int(value as i32)
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.count(text.len()).put(text.as_bytes())
    }

    fn list<T>(&mut self, items: &[T], write: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self) -> &mut Self {
        items.iter().fold(self.count(items.len()), write)
    }

    fn member(&mut self, member: &Member) -> &mut Self {
        self.text(&member.class).text(&member.name).text(&member.descriptor)
    }

    fn stack(&mut self, stack: &[Frame]) -> &mut Self {
        self.list(stack, |to, it| to.text(&it.class).text(&it.method).text(&it.file).int(it.line.map_or(-1, i32::from)))
    }

    fn translation(&mut self, translation: &Translation) -> &mut Self {
        self.text(&translation.source).list(&translation.options, |to, option| to.text(option));
        self.text(&translation.checked_entry).text(translation.fast_entry.as_deref().unwrap_or_default());
        self.list(&translation.parameters, Self::parameter).list(&translation.written, |to, node| to.int(*node));
        self.list(&translation.guard, Self::step).list(&translation.sites, Self::site).int(translation.weight)
    }

    fn parameter(&mut self, parameter: &Parameter) -> &mut Self {
        let (kind, subject) = match parameter.input {
            Input::Value(node) => (0, node),
            Input::Address(node) => (1, node),
            Input::Length(node) => (2, node),
            Input::Extent(dimension) => (3, dimension.into()),
            Input::Origin(dimension) => (4, dimension.into()),
            Input::FaultRecord => (5, 0),
            Input::FaultTag => (6, 0),
        };
        self.byte(kind).int(subject).byte(parameter.primitive.letter())
    }

    fn step(&mut self, step: &Step) -> &mut Self {
        let (operation, a, b) = match *step {
            Step::Constant(value) => (0, value, 0),
            Step::Parameter(index) => (1, index as i64, 0),
            Step::BlockSize(dimension) => (2, dimension.into(), 0),
            Step::GridSize(dimension) => (3, dimension.into(), 0),
            Step::Compute(arithmetic, a, b) => (4 + arithmetic as u8, a as i64, b as i64),
            Step::RequireAtMost(a, b) => (10, a as i64, b as i64),
        };
        self.byte(operation).put(&a.to_be_bytes()).put(&b.to_be_bytes())
    }

    fn site(&mut self, site: &Site) -> &mut Self {
        self.text(&site.exception).text(&site.constructor);
        self.list(&site.arguments, |to, parts| to.list(parts, Self::part)).stack(&site.stack)
    }

    fn part(&mut self, part: &Part) -> &mut Self {
        match part {
            Part::Literal(text) => self.byte(0).text(text),
            Part::Value { primitive, index, format } => {
                self.byte(1).byte(primitive.letter()).count(*index).text(format)
            }
        }
    }
}
