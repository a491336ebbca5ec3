//! The methods of `ferrule.Block`, `Warp` and `Atomics`, and a function's ports.

use super::calls::Call;
use super::refusals::member_name;
use super::{Lowered, Lowering};
use crate::class::descriptor::JavaType;
use crate::contract::Primitive;
use crate::ir::{Element, Op, Register, Space, Type};

const REGISTERS: [(&str, Register); 4] = [
    ("thread", Register::Thread),
    ("size", Register::BlockSize),
    ("index", Register::Block),
    ("count", Register::GridSize),
];

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn expert(&mut self, call: &Call) -> Lowered<bool> {
        match &*call.method.class {
            "ferrule/Atomics" => self.atomic(call)?,
            "ferrule/Block" | "ferrule/Warp" if self.request.dimensions != 0 => {
                return Err(self.refuse(
                    format!("{} is used over a range, which has no fixed blocks", member_name(call.method)),
                    "Give forEach a Grid, and a lambda without parameters",
                ));
            }
            "ferrule/Block" => self.block_method(call)?,
            "ferrule/Warp" => self.warp_method(call)?,
            "ferrule/internal/pipelines/Ports" if self.request.is_function => self.port(call)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn port(&mut self, call: &Call) -> Lowered {
        let op = match (&*call.method.name, &*call.method.descriptor) {
            ("isCombining", "()Z") => Op::Function("ports.is_combining"),
            ("key", "()I") => Op::Function("ports.key"),
            ("takeInt", "(I)I") => Op::Function("ports.take_int"),
            ("takeLong", "(I)J") => Op::Function("ports.take_long"),
            ("takeFloat", "(I)F") => Op::Function("ports.take_float"),
            ("takeDouble", "(I)D") => Op::Function("ports.take_double"),
            ("give", "(I)V" | "(J)V" | "(F)V" | "(D)V") => Op::Collective("ports.give"),
            _ => return Err(self.missing(call.method)),
        };
        self.intrinsic(op, call)
    }

    fn block_method(&mut self, call: &Call) -> Lowered {
        let (name, descriptor) = (&*call.method.name, &*call.method.descriptor);
        if (name, descriptor) == ("barrier", "()V") {
            self.emit(Op::Collective("__syncthreads"), Type::Void, &[]);
            return Ok(());
        }
        if name.starts_with("shared")
            && let Some(&[letter]) = descriptor.strip_prefix("(I)[").map(str::as_bytes)
            && let Some(element) = Primitive::from_letter(letter)
        {
            let length = self.pop()?;
            let length = self.constant_length(&length)?;
            return self.new_storage(Space::Shared, element, &[length]).map(|array| self.push(array));
        }
        let register = REGISTERS.iter().filter(|_| descriptor == "()I").find_map(|(prefix, register)| {
            let dimension = ["X", "Y", "Z"].iter().position(|&axis| name.strip_prefix(prefix) == Some(axis))?;
            Some(Op::Register(*register, dimension as u8))
        });
        let register = register.ok_or_else(|| self.missing(call.method))?;
        let value = self.floating(register, Type::Int);
        self.push_number(value)
    }

    fn warp_method(&mut self, call: &Call) -> Lowered {
        let shuffles = matches!(&*call.method.descriptor, "(II)I" | "(JI)J" | "(FI)F" | "(DI)D");
        let op = match (&*call.method.name, &*call.method.descriptor) {
            ("lane", "()I") => Op::Function("java::lane"),
            ("barrier", "()V") => Op::Collective("__syncwarp"),
            ("ballot", "(Z)I") => Op::Collective("java::ballot"),
            ("any", "(Z)Z") => Op::Collective("java::any"),
            ("all", "(Z)Z") => Op::Collective("java::all"),
            ("shuffle", _) if shuffles => Op::Collective("java::shuffle"),
            ("shuffleUp", _) if shuffles => Op::Collective("java::shuffle_up"),
            ("shuffleDown", _) if shuffles => Op::Collective("java::shuffle_down"),
            ("shuffleXor", _) if shuffles => Op::Collective("java::shuffle_xor"),
            _ => return Err(self.missing(call.method)),
        };
        self.intrinsic(op, call)
    }

    fn intrinsic(&mut self, op: Op, call: &Call) -> Lowered {
        let operands = self.pop_numbers(&call.signature.parameters)?;
        if let Some(JavaType::Primitive(result)) = call.signature.result {
            let value = self.emit(op, result.into(), &operands);
            return self.push_number(value);
        }
        self.emit(op, Type::Void, &operands);
        Ok(())
    }

    fn atomic(&mut self, call: &Call) -> Lowered {
        use Primitive::{Double, Float, Int, Long};
        let Some(JavaType::Primitive(element)) = call.signature.result else { return Err(self.missing(call.method)) };
        let function = match (&*call.method.name, element, call.arguments()) {
            ("add", Int | Long | Float | Double, 3) => "atomicAdd",
            ("min", Int | Long, 3) => "atomicMin",
            ("max", Int | Long, 3) => "atomicMax",
            ("and", Int | Long, 3) => "atomicAnd",
            ("or", Int | Long, 3) => "atomicOr",
            ("xor", Int | Long, 3) => "atomicXor",
            ("exchange", Int | Long, 3) => "atomicExch",
            ("compareAndExchange", Int | Long, 4) => "atomicCAS",
            _ => return Err(self.missing(call.method)),
        };
        let depth = call.arguments() - 1;
        self.require_non_null(depth)?;
        self.split(depth, &mut |this| {
            let array = this.array(depth)?;
            if (array.ty.element, array.ty.dimensions) != (Element::Primitive(element), 1) {
                return Err(this.invalid("an operand has the wrong type"));
            }
            let arguments = this.pop_many(call.arguments())?;
            let index = this.checked_index(&array, &arguments[1])?;
            let mut operands = vec![this.emit(Op::Offset(element), Type::Pointer, &[array.address, index])];
            for argument in &arguments[2..] {
                operands.push(this.number(argument, element.into())?);
            }
            let old = this.emit(Op::Atomic(function, element), element.into(), &operands);
            this.push_number(old)
        })
    }
}
