//! Objects: their fields, their classes and their identity.

use std::rc::Rc;

use super::captured::Question;
use super::refusals::member_name;
use super::state::{Kind, NULL, Payload, Reference, Slot, Tag};
use super::{Lowered, Lowering};
use crate::class::descriptor::source_name;
use crate::contract::{Member, Name, Primitive};
use crate::ir::{Binary, Relation, Type, Value};

impl Lowering<'_> {
    pub(super) fn new_object(&mut self, class: &Name) -> Lowered {
        let object = if matches!(&**class, "java/lang/StringBuilder" | "java/lang/StringBuffer") {
            let empty = self.literal("");
            self.allocate(Kind::Builder, vec![empty])
        } else if self.lineage(class)?.last().is_some_and(|root| &*root.name == "java/lang/Throwable") {
            self.new_exception(class)
        } else {
            self.refuse_if_foreign(&Member { class: class.clone(), name: "<init>".into(), descriptor: "".into() })?;
            let mut fields = Vec::new();
            for field in self.instance_fields(class)? {
                let ty = self.java_type(&field.descriptor)?;
                fields.push(self.zero(&ty));
            }
            self.allocate(Kind::Instance(class.clone()), fields)
        };
        self.push(object);
        Ok(())
    }

    pub(super) fn get_field(&mut self, field: &Member) -> Lowered {
        self.require_non_null(0)?;
        let (field, _) = self.resolve_field(field)?;
        if (&*field.class, &*field.name) == ("java/lang/Enum", "ordinal") {
            return self.split_by(0, first_of_enum, &mut Self::ordinal);
        }
        self.split(0, &mut |this| {
            let (kind, payload) = this.only(0)?;
            let value = match (&*kind, payload) {
                (Kind::Captured { node, .. } | Kind::Constant { node, .. }, _) => {
                    this.ask(Question::Field(*node, field.clone()))?
                }
                (Kind::Instance(class), Payload::Object(object)) => {
                    let at = this.field_index(class, &field)?;
                    this.field(object, at)?
                }
                _ => return Err(this.refuse_field(&field)),
            };
            this.pop()?;
            this.push_field(value, &field)
        })
    }

    fn ordinal(&mut self) -> Lowered {
        let reference = self.peek(0)?;
        let first = reference.options[0].0;
        let first = first_of_enum(first, &self.kind(first)).ok_or_else(|| self.invalid("an object is no enum"))?;
        let (tag, first) = (self.tag_of(&reference), self.int(first));
        let ordinal = self.binary(Binary::Subtract, tag, first);
        self.pop()?;
        self.push_number(ordinal)
    }

    pub(super) fn put_field(&mut self, field: &Member) -> Lowered {
        self.require_non_null(1)?;
        let (field, _) = self.resolve_field(field)?;
        let ty = self.java_type(&field.descriptor)?;
        self.split(1, &mut |this| {
            let (kind, payload) = this.only(1)?;
            let (Kind::Instance(class), Payload::Object(object)) = (&*kind, payload) else {
                return Err(this.refuse_write(&field));
            };
            let at = this.field_index(class, &field)?;
            let value = this.pop()?;
            this.expect(&value, &ty)?;
            this.set_field(object, at, value)?;
            this.pop().map(drop)
        })
    }

    pub(super) fn field(&mut self, object: usize, at: usize) -> Lowered<Slot> {
        self.path.heap[object].fields.get(at).cloned().ok_or_else(|| self.invalid("an object lacks a field"))
    }

    pub(super) fn set_field(&mut self, object: usize, at: usize, value: Slot) -> Lowered {
        self.field(object, at)?;
        if self.path.heap[object].may_have_twin {
            self.set_in_twins(object, at, &value)?;
        }
        Rc::make_mut(&mut self.path.heap[object]).fields[at] = value;
        Ok(())
    }

    fn set_in_twins(&mut self, object: usize, at: usize, value: &Slot) -> Lowered {
        self.spend(self.path.heap.len())?;
        for twin in 0..self.path.heap.len() {
            let (ours, theirs) = (&self.path.heap[object], &self.path.heap[twin]);
            if twin == object || !theirs.may_have_twin || theirs.tag != ours.tag {
                continue;
            }
            let (&Slot::Number(new), &Slot::Number(old)) = (value, &theirs.fields[at]) else {
                return Err(self.refuse(
                    "A reference is stored in an object that variables share on some paths and not on others"
                        .to_owned(),
                    "Make a new object instead of changing this one, or change each in a branch of its own",
                ));
            };
            let same = self.same_identity(object, twin)?;
            let value = self.select(same, new, old);
            Rc::make_mut(&mut self.path.heap[twin]).fields[at] = Slot::Number(value);
        }
        Ok(())
    }

    fn same_identity(&mut self, a: usize, b: usize) -> Lowered<Value> {
        let (ours, theirs) = (self.path.heap[a].clone(), self.path.heap[b].clone());
        if a == b || !ours.may_have_twin || !theirs.may_have_twin {
            return Ok(self.int((a == b).into()));
        }
        let (a, b) = (self.number(&ours.identity, Type::Long)?, self.number(&theirs.identity, Type::Long)?);
        Ok(self.compare(Relation::Equal, a, b))
    }

    fn field_index(&mut self, class: &Name, field: &Member) -> Lowered<usize> {
        let at = self.instance_fields(class)?.iter().position(|it| it == field);
        at.ok_or_else(|| self.invalid("an object lacks a field"))
    }

    fn refuse_field(&mut self, field: &Member) -> super::Stop {
        let what = format!("The field {} does not exist on a GPU", member_name(field));
        self.refuse(what, "Keep the value in a local variable")
    }

    pub(super) fn is_null(&mut self, reference: &Reference) -> Value {
        self.has_tag(reference, &[NULL])
    }

    fn has_tag(&mut self, reference: &Reference, tags: &[Tag]) -> Value {
        if reference.options.iter().all(|option| tags.contains(&option.0)) {
            return self.int(1);
        }
        let tests = tags.iter().filter(|&&tag| reference.option(tag).is_some()).map(|&tag| {
            let tag = self.int(tag);
            self.compare(Relation::Equal, reference.tag, tag)
        });
        let tests: Vec<_> = tests.collect();
        tests.into_iter().reduce(|a, b| self.binary(Binary::Or, a, b)).unwrap_or_else(|| self.int(0))
    }

    /// Narrows each variable and operand that has the same tag as this reference.
    pub(super) fn narrow_alike(&mut self, like: &Reference, keep: impl Fn(Tag) -> bool) {
        for slot in &mut self.path.slots {
            if let Slot::Reference(it) = slot
                && it.tag == like.tag
                && it.options.len() > 1
                && it.options.iter().any(|option| keep(option.0))
            {
                *slot = it.narrowed(&keep);
            }
        }
    }

    pub(super) fn require_non_null(&mut self, depth: usize) -> Lowered {
        let reference = self.peek(depth)?;
        if reference.option(NULL).is_some() {
            let is_null = self.is_null(&reference);
            let allowed = self.compare_with_zero(Relation::Equal, is_null);
            self.check(allowed, "java/lang/NullPointerException", "An array or object is null")?;
            self.narrow_alike(&reference, |tag| tag != NULL);
        }
        Ok(())
    }

    fn instances_among(&mut self, reference: &Reference, class: &str) -> Lowered<Vec<Tag>> {
        let mut tags = Vec::new();
        for &(tag, _) in reference.options.iter().filter(|option| option.0 != NULL) {
            if let Kind::Unavailable(why, instead) = &*self.kind(tag) {
                return Err(self.refuse_unavailable(why, instead));
            }
            tags.extend(self.is_instance(&self.kind(tag), class)?.then_some(tag));
        }
        Ok(tags)
    }

    pub(super) fn is_instance(&mut self, kind: &Kind, class: &str) -> Lowered<bool> {
        let markers = if let Kind::Lambda(lambda) = kind { &lambda.markers[..] } else { &[] };
        for own in [kind.class()].iter().chain(markers) {
            if self.is_subtype(own, class)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn instance_of(&mut self, class: &str) -> Lowered {
        let reference = self.peek(0)?;
        let tags = self.instances_among(&reference, class)?;
        let result = self.has_tag(&reference, &tags);
        self.pop()?;
        self.push_number(result)
    }

    pub(super) fn cast(&mut self, class: &str) -> Lowered {
        let reference = self.peek(0)?;
        let mut tags = self.instances_among(&reference, class)?;
        tags.push(NULL);
        let allowed = self.has_tag(&reference, &tags);
        self.check(allowed, "java/lang/ClassCastException", &format!("An object is no {}", source_name(class)))?;
        self.pop()?;
        self.push(reference.narrowed(|tag| tags.contains(&tag)));
        Ok(())
    }

    /// Replaces two references with whether they are the same object.
    pub(super) fn same_object(&mut self) -> Lowered {
        let (a, b) = (self.peek(1)?, self.peek(0)?);
        let is_unique = |it: &(Tag, _)| matches!(*self.kind(it.0), Kind::Null | Kind::Constant { .. } | Kind::Class(_));
        if a.options.iter().all(is_unique) || b.options.iter().all(is_unique) {
            let (a, b) = (self.tag_of(&a), self.tag_of(&b));
            let same = self.compare(Relation::Equal, a, b);
            self.pop_many(2)?;
            return self.push_number(same);
        }
        self.split_all(2, &mut |this| {
            let ((kind, a), (other, b)) = (this.only(1)?, this.only(0)?);

            let is_captured = |kind: &Kind| {
                matches!(kind, Kind::Captured { .. } | Kind::CapturedLambda { .. } | Kind::CapturedObjects { .. })
            };
            let is_interned = matches!(*kind, Kind::Text(_)) || Primitive::in_box(&kind.class()).is_some();
            let same = match (a, b) {
                _ if kind.class() != other.class() => Some(this.int(0)),
                _ if is_interned => None,
                (Payload::Object(a), Payload::Object(b)) => Some(this.same_identity(a, b)?),
                (Payload::Values(a), Payload::Values(b)) if matches!(*kind, Kind::Array(_)) && !b.is_empty() => {
                    Some(this.compare(Relation::Equal, a[0], b[0]))
                }
                _ if kind != other && is_captured(&kind) && is_captured(&other) => None,
                _ => Some(this.int((kind == other).into())),
            };
            let same = same.ok_or_else(|| {
                this.refuse(
                    format!(
                        "Two objects of {} are compared with ==, but have no identity on a GPU",
                        source_name(&kind.class())
                    ),
                    "Compare their values, or compare them before the kernel and capture the result",
                )
            })?;
            this.pop_many(2)?;
            this.push_number(same)
        })
    }
}

fn first_of_enum(tag: Tag, kind: &Kind) -> Option<Tag> {
    if let Kind::Constant { ordinal, .. } = kind { Some(tag - ordinal) } else { None }
}
