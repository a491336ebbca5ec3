//! Arrays. One of primitives is an address and a length; one of objects is an object with a field for each element.

use std::rc::Rc;

use super::calls::Call;
use super::captured::Question;
use super::refusals::ON_THE_HOST;
use super::state::{ArrayType, Kind, NULL, Payload, Reference, Slot};
use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::{JavaType, source_name};
use crate::contract::{Name, Node, Primitive};
use crate::ir::{Binary, Element, Op, Relation, Space, Storage, Type, Value};
use crate::limits;

const OUT_OF_BOUNDS: &str = "java/lang/ArrayIndexOutOfBoundsException";

pub struct Array {
    pub ty: ArrayType,
    pub address: Value,
    pub length: Value,
}

impl Lowering<'_> {
    /// The operand has one option.
    pub(super) fn array(&mut self, depth: usize) -> Lowered<Array> {
        let (kind, payload) = self.only(depth)?;
        match (&*kind, payload) {
            (Kind::Array(ty), Payload::Values(it)) => Ok(Array { ty: ty.clone(), address: it[0], length: it[1] }),
            _ => Err(self.invalid("an operand is no array")),
        }
    }

    pub(super) fn checked_index(&mut self, array: &Array, index: &Slot) -> Lowered<Value> {
        let index = self.number(index, self.kernel[array.length].ty)?;
        let exception = if array.ty.is_device() { "java/lang/IndexOutOfBoundsException" } else { OUT_OF_BOUNDS };
        self.check_index(index, array.length, exception)
    }

    pub(super) fn constant_length(&mut self, length: &Slot) -> Lowered<usize> {
        let length = self.number(length, Type::Int)?;
        let known = self.kernel.constant(length).ok_or_else(|| self.refuse_length())?;
        let allowed = self.int((known >= 0).into());
        self.check(allowed, "java/lang/NegativeArraySizeException", &known.to_string())?;
        Ok(known as usize)
    }

    fn refuse_length(&mut self) -> Stop {
        self.refuse(
            "The length of a new array is not a constant".to_owned(),
            "Use a static final field as the largest length, or give each thread a part of a captured array",
        )
    }

    pub(super) fn new_array(&mut self, descriptor: &Name, given: usize) -> Lowered {
        let lengths = self.pop_many(given)?.iter().map(|it| self.constant_length(it)).collect::<Lowered<Vec<_>>>()?;
        let array = self.array_of(descriptor, &lengths)?;
        self.push(array);
        Ok(())
    }

    fn array_of(&mut self, descriptor: &Name, lengths: &[usize]) -> Lowered<Slot> {
        let dimensions = descriptor.bytes().take_while(|&byte| byte == b'[').count();
        if lengths.is_empty() || lengths.len() > dimensions {
            return Err(self.invalid("a new array has the wrong number of dimensions"));
        }
        if let JavaType::Primitive(element) = self.java_type(&descriptor[dimensions..])?
            && lengths.len() == dimensions
            && (dimensions == 1 || !self.separate_rows)
        {
            return self.new_storage(Space::Local, element, lengths);
        }
        self.limit_objects(descriptor, lengths[0])?;
        self.spend(lengths[0])?;
        let elements = (0..lengths[0]).map(|_| match &lengths[1..] {
            [] => Ok(self.reference(Kind::Null, Payload::NONE)),
            rest => self.deeper(|this| this.array_of(&descriptor[1..].into(), rest)),
        });
        let elements = elements.collect::<Lowered<_>>()?;
        Ok(self.allocate(Kind::Objects { descriptor: descriptor.clone(), length: lengths[0] }, elements))
    }

    pub(super) fn new_storage(&mut self, space: Space, element: Primitive, lengths: &[usize]) -> Lowered<Slot> {
        // Anything this large is refused later, with the total.
        let length = lengths.iter().fold(1, |product: usize, &it| product.saturating_mul(it)).min(1 << 24);
        let storage = self.kernel.storage.len();
        // Shared arrays are also cleared as the kernel starts, when no thread has returned yet.
        if space == Space::Local || self.loop_depth > 0 {
            self.emit(Op::Clear(storage), Type::Void, &[]);
        }
        self.kernel.storage.push(Storage { space, element, length, place: self.place });
        let values = vec![self.floating(Op::Storage(storage), Type::Pointer), self.int(lengths[0] as i32)];
        Ok(self
            .reference(Kind::Array(ArrayType::plain(element, lengths.len(), &lengths[1..])), Payload::Values(values)))
    }

    fn limit_objects(&mut self, descriptor: &str, length: usize) -> Lowered {
        if length <= limits::CHOICES {
            return Ok(());
        }
        Err(self.refuse(
            format!(
                "A {} has {length} elements, and an array of objects may have {}",
                source_name(descriptor),
                limits::CHOICES
            ),
            "Use one array of primitives for each field",
        ))
    }

    pub(super) fn array_length(&mut self) -> Lowered {
        self.require_non_null(0)?;
        self.split(0, &mut |this| {
            let length = match *this.only(0)?.0 {
                Kind::Objects { length, .. } | Kind::CapturedObjects { length, .. } => this.int(length as i32),
                _ => this.array(0)?.length,
            };
            this.pop()?;
            this.push_number(length)
        })
    }

    pub(super) fn array_load(&mut self) -> Lowered {
        self.require_non_null(1)?;
        self.split(1, &mut |this| {
            let (kind, payload) = this.only(1)?;
            match (&*kind, payload) {
                (Kind::CapturedObjects { node, descriptor, length }, _) => {
                    this.limit_objects(descriptor, *length)?;
                    this.each_index(*length, 0, &mut |this, at| this.ask(Question::Element(*node, at)).map(Some))
                }
                (Kind::Objects { length, .. }, Payload::Object(object)) => {
                    this.each_index(*length, 0, &mut |this, at| this.field(object, at).map(Some))
                }
                _ => this.load_element(),
            }
        })
    }

    /// Replaces an array of objects, an index and `above` more operands with what `access` gives for that index.
    fn each_index(
        &mut self,
        length: usize,
        above: usize,
        access: &mut dyn FnMut(&mut Self, usize) -> Lowered<Option<Slot>>,
    ) -> Lowered {
        let start = self.top(above + 2)?;
        let (index, limit) = (self.number(&self.path.slots[start + 1].clone(), Type::Int)?, self.int(length as i32));
        self.check_index(index, limit, OUT_OF_BOUNDS)?;
        let groups: Vec<_> = (0..length as i32).map(|at| vec![at]).collect();
        if groups.is_empty() {
            return Err(Stop::Ended);
        }
        self.switch(index, &groups, &mut |this, at| {
            let result = access(this, at)?;
            this.path.slots.truncate(start);
            this.path.slots.extend(result);
            Ok(())
        })
    }

    fn load_element(&mut self) -> Lowered {
        let array = self.array(1)?;
        let index = self.pop_many(2)?.remove(1);
        let index = self.checked_index(&array, &index)?;
        let Array { ty, address, .. } = array;
        if ty.dimensions == 1 {
            let value = self.emit(Op::Load(ty.element), ty.element.loaded(), &[address, index]);
            return self.push_number(value);
        }
        let row = |inner: &[usize]| Kind::Array(ArrayType::plain(ty.primitive(), ty.dimensions - 1, inner));
        let row = if let Some((&length, inner)) = ty.inner_lengths.split_first() {
            let stride = self.int(ty.inner_lengths.iter().fold(1, |product: i32, &it| product.wrapping_mul(it as i32)));
            let start = self.binary(Binary::Multiply, index, stride);
            let address = self.emit(Op::Offset(ty.primitive()), Type::Pointer, &[address, start]);
            let values = vec![address, self.int(length as i32)];
            self.reference(row(inner), Payload::Values(values))
        } else {
            let parts = [Element::RowAddress, Element::RowLength];
            let values = parts.map(|part| self.emit(Op::Load(part), part.loaded(), &[address, index])).to_vec();
            let (tag, exists) = (self.tag(row(&[])), self.compare_with_zero(Relation::NotEqual, values[0]));
            let options = vec![(NULL, Payload::NONE), (tag, Payload::Values(values))];
            let (tag, null) = (self.int(tag), self.int(NULL));
            Slot::Reference(Rc::new(Reference { tag: self.select(exists, tag, null), options }))
        };
        self.push(row);
        Ok(())
    }

    pub(super) fn array_store(&mut self) -> Lowered {
        self.require_non_null(2)?;
        self.split(2, &mut |this| {
            let (kind, payload) = this.only(2)?;
            match (&*kind, payload) {
                (Kind::Probes, _) => this.pop_many(3).map(drop),
                (Kind::Objects { length, .. }, Payload::Object(object)) => {
                    this.each_index(*length, 1, &mut |this, at| {
                        let value = this.pop()?;
                        this.expect(&value, &JavaType::Reference(kind.class()))?;
                        this.set_field(object, at, value).map(|()| None)
                    })
                }
                (Kind::CapturedObjects { .. }, _) => Err(this.refuse(
                    "An object is stored in a captured array, where it would outlive the kernel".to_owned(),
                    "Store its fields in arrays of primitives",
                )),
                _ => this.store_element(),
            }
        })
    }

    fn store_element(&mut self) -> Lowered {
        let array = self.array(2)?;
        if !array.ty.inner_lengths.is_empty() {
            return Err(Stop::RowReplaced);
        } else if array.ty.dimensions > 1 {
            return Err(self.refuse(
                "A row of a captured array of arrays is replaced".to_owned(),
                "Copy the elements into the row",
            ));
        }
        let operands = self.pop_many(3)?;
        let value = self.number(&operands[2], array.ty.element.loaded())?;
        let index = self.checked_index(&array, &operands[1])?;
        self.emit(Op::Store(array.ty.element), Type::Void, &[array.address, index, value]);
        Ok(())
    }

    pub(super) fn device_array_method(&mut self, array: &ArrayType, call: &Call) -> Lowered {
        let element = char::from(array.primitive().letter());
        match (&*call.method.name, &*call.method.descriptor) {
            ("length", "()J") => self.array_length(),
            ("get", descriptor) if descriptor == format!("(J){element}") => self.load_element(),
            ("set", descriptor) if descriptor == format!("(J{element})V") => self.store_element(),
            _ => Err(self.refuse_call(call.method, "In a kernel, use only get, set and length of a device array")),
        }
    }

    pub(super) fn clone_array(&mut self) -> Lowered {
        let (kind, payload) = self.only(0)?;
        let copy = match (&*kind, payload) {
            (Kind::CapturedObjects { node, descriptor, length }, _) => {
                self.copy_of_captured(*node, descriptor, *length)?
            }
            (_, Payload::Object(object)) => self.allocate((*kind).clone(), self.path.heap[object].fields.clone()),
            _ => {
                let from = self.flat_array(0)?;
                self.local_copy(&from, &Slot::Number(from.length))?
            }
        };
        self.pop()?;
        self.push(copy);
        Ok(())
    }

    /// `Arrays.copyOf`, whose own code clones an array of the wanted length, which need not be a constant.
    pub(super) fn copy_of(&mut self) -> Lowered {
        self.require_non_null(1)?;
        self.split(1, &mut |this| {
            let (from, length) = (this.flat_array(1)?, this.pop_many(2)?.remove(1));
            this.local_copy(&from, &length).map(|copy| this.push(copy))
        })
    }

    fn local_copy(&mut self, from: &Array, length: &Slot) -> Lowered<Slot> {
        let length = self.constant_length(length)?;
        let copy = self.new_storage(Space::Local, from.ty.primitive(), &[length])?;
        let (to, length) =
            (self.floating(Op::Storage(self.kernel.storage.len() - 1), Type::Pointer), self.int(length as i32));
        let count = self.binary(Binary::Min, from.length, length);
        self.emit(Op::Copy(from.ty.primitive()), Type::Void, &[to, from.address, count]);
        Ok(copy)
    }

    fn copy_of_captured(&mut self, node: Node, descriptor: &Name, length: usize) -> Lowered<Slot> {
        self.limit_objects(descriptor, length)?;
        let elements = (0..length).map(|at| self.ask(Question::Element(node, at))).collect::<Lowered<_>>()?;
        Ok(self.allocate(Kind::Objects { descriptor: descriptor.clone(), length }, elements))
    }

    fn flat_array(&mut self, depth: usize) -> Lowered<Array> {
        match &*self.only(depth)?.0 {
            Kind::Array(ty) if ty.dimensions == 1 && !ty.is_device() => self.array(depth),
            other => Err(self.refuse(format!("A {} is copied as a whole", source_name(&other.class())), ON_THE_HOST)),
        }
    }

    pub(super) fn array_copy(&mut self) -> Lowered {
        self.require_non_null(4)?;
        self.require_non_null(2)?;
        self.split_all(5, &mut |this| {
            let (from, to) = (this.flat_array(4)?, this.flat_array(2)?);
            let alike = this.int((from.ty == to.ty).into());
            this.check(alike, "java/lang/ArrayStoreException", "arraycopy: the arrays have different types")?;
            let operands = this.pop_many(5)?;
            let count = this.number(&operands[4], Type::Int)?;
            let (source, target) =
                (this.range_in(&from, &operands[1], count)?, this.range_in(&to, &operands[3], count)?);
            this.emit(Op::Copy(from.ty.primitive()), Type::Void, &[target, source, count]);
            Ok(())
        })
    }

    /// The address of a checked range.
    fn range_in(&mut self, array: &Array, start: &Slot, count: Value) -> Lowered<Value> {
        let start = self.number(start, Type::Int)?;
        let (signs, room) = (self.binary(Binary::Or, start, count), self.binary(Binary::Subtract, array.length, start));
        let (natural, fits) =
            (self.compare_with_zero(Relation::AtLeast, signs), self.compare(Relation::AtMost, count, room));
        let allowed = self.binary(Binary::And, natural, fits);
        let message = "arraycopy: {} elements from index {} are out of bounds for length {}";
        self.check_with(allowed, OUT_OF_BOUNDS, message, &[count, start, array.length])?;
        Ok(self.emit(Op::Offset(array.ty.primitive()), Type::Pointer, &[array.address, start]))
    }
}
