//! The `equals` and `hashCode` that a record gets from the JVM.

use super::classes::OBJECT;
use super::state::NULL;
use super::{Lowered, Lowering};
use crate::class::Constant;
use crate::class::descriptor::JavaType;
use crate::contract::{Invocation, Member};
use crate::ir::{Binary, Relation, Type};

impl Lowering<'_> {
    pub(super) fn record_hash(&mut self, getters: &[Constant]) -> Lowered {
        let zero = self.int(0);
        self.push_number(zero)?;
        for getter in getters {
            let (class, ty) = self.push_component(getter, 1)?;
            self.call_static(class, "hashCode", format!("({ty})I"))?;
            let (hash, so_far, factor) = (self.pop_number(Type::Int)?, self.pop_number(Type::Int)?, self.int(31));
            let scaled = self.binary(Binary::Multiply, so_far, factor);
            let sum = self.binary(Binary::Add, scaled, hash);
            self.push_number(sum)?;
        }
        self.drop_below_result(1)
    }

    pub(super) fn record_equals(&mut self, record: &str, getters: &[Constant]) -> Lowered {
        self.split(0, &mut |this| {
            this.push_copy(0)?;
            this.instance_of(record)?;
            let is_record = this.pop_number(Type::Int)?;
            this.push_number(is_record)?;
            if this.kernel.constant(is_record) != Some(0) {
                getters.iter().try_for_each(|getter| this.compare_component(getter))?;
            }
            this.drop_below_result(2)
        })
    }

    /// `Objects.equals` without its first `==`, which would be refused for boxes, strings and captured objects.
    pub(super) fn objects_equal(&mut self) -> Lowered {
        self.split_by(1, |tag, _| tag == NULL, &mut |this| {
            if this.peek(1)?.option(NULL).is_some() {
                return this.same_object();
            }
            let descriptor = "(Ljava/lang/Object;)Z".into();
            this.invoke(Invocation::Virtual, &Member { class: OBJECT.into(), name: "equals".into(), descriptor })
        })
    }

    /// The operands are two records and whether they are equal so far.
    fn compare_component(&mut self, getter: &Constant) -> Lowered {
        self.push_component(getter, 2)?;
        let (class, ty) = self.push_component(getter, 2)?;
        let is_object = ty.len() > 1;
        let (name, result) = if is_object { ("equals", 'Z') } else { ("compare", 'I') };
        self.call_static(class, name, format!("({ty}{ty}){result}"))?;
        let (answer, so_far) = (self.pop_number(Type::Int)?, self.pop_number(Type::Int)?);
        let equal = self.compare_with_zero(if is_object { Relation::NotEqual } else { Relation::Equal }, answer);
        let both = self.binary(Binary::And, so_far, equal);
        self.push_number(both)
    }

    /// Returns the class whose static methods compare and hash the component, and the type that they take.
    fn push_component(&mut self, getter: &Constant, depth: usize) -> Lowered<(&'static str, String)> {
        let Constant::Getter(field) = getter else { return Err(self.invalid("a record's component is no field")) };
        self.push_copy(depth)?;
        self.get_field(field)?;
        Ok(match self.java_type(&field.descriptor)? {
            JavaType::Primitive(primitive) => (primitive.box_class(), field.descriptor.to_string()),
            JavaType::Reference(_) => ("java/util/Objects", "Ljava/lang/Object;".to_owned()),
        })
    }

    fn call_static(&mut self, class: &str, name: &str, descriptor: String) -> Lowered {
        self.invoke(
            Invocation::Static,
            &Member { class: class.into(), name: name.into(), descriptor: descriptor.into() },
        )
    }

    fn push_copy(&mut self, depth: usize) -> Lowered {
        let at = self.top(depth + 1)?;
        self.push(self.path.slots[at].clone());
        Ok(())
    }

    fn drop_below_result(&mut self, count: usize) -> Lowered {
        let result = self.pop_many(count + 1)?.remove(count);
        self.push(result);
        Ok(())
    }
}
