//! Branches, calls and block barriers.

use super::Decoder;
use crate::code::{Barrier, Call, Op, Source, Tally};
use crate::parse::scope::Binding;
use crate::parse::tokens::{Result, Token};
use crate::types::Type;

impl Decoder<'_, '_> {
    pub fn jump(&mut self) -> Result<Op> {
        self.flag("uni");
        match self.opcode {
            "bra" => self.scopes.use_label(self.tokens).map(Op::Branch),
            "brx" => {
                self.need_one_of(&["idx"])?;
                let index = self.source(Type::B32)?;
                self.begin_operand()?;
                let name = self.tokens.name()?;
                match self.binding(name)? {
                    Binding::Targets(labels) => Ok(Op::BranchIndexed { index, labels }),
                    _ => Err(self.tokens.invalid(format!("`{name}` is no `.branchtargets` list"))),
                }
            }
            "ret" => Ok(Op::Return),
            "exit" => Ok(Op::Exit),
            _ => Ok(Op::Trap),
        }
    }

    pub fn call(&mut self) -> Result<Op> {
        self.flag("uni");
        let results = if self.tokens.next == Token::Mark(b'(') { self.slots()? } else { Vec::new() };
        self.begin_operand()?;
        let name = self.tokens.name()?;
        let target = match self.binding(name)? {
            Binding::Symbol(symbol) => self.use_symbol(symbol, false),
            Binding::Register { first, bits: 64, vector: 1 } => Source::Register(first),
            _ => return Err(self.tokens.invalid(format!("`{name}` cannot be called"))),
        };
        let has_arguments = self.has_more_operands() && self.peek_operand() == Token::Mark(b'(');
        let arguments = if has_arguments { self.slots()? } else { Vec::new() };
        if let Source::Register(_) = target {
            // The prototype or list of targets.
            self.begin_operand()?;
            self.tokens.name()?;
        }
        Ok(Op::Call(Box::new(Call { target, arguments, results })))
    }

    /// Whether a thread count comes next, and not the predicate that ends a `bar.red`.
    fn has_thread_count(&self, reduces: bool) -> bool {
        let mut ahead = self.tokens.clone();
        let following = (0..8).map(|_| ahead.take()).take_while(|&token| token != Token::Mark(b';'));
        following.filter(|&token| token == Token::Mark(b',')).count() > usize::from(reduces)
    }

    pub fn barrier(&mut self) -> Result<Op> {
        if self.flag("warp") {
            return self.warp_barrier();
        }
        self.flag("cta");
        self.flag("aligned");
        self.require(!self.has("cluster"))?;
        let mode = self.need_one_of(&["sync", "arrive", "red"])?;
        let result = if mode == "red" {
            let (tally, ty) = match self.need_one_of(&["popc", "and", "or"])? {
                "popc" => (Tally::Count, self.ty(|ty| ty.bits == 32)?),
                "and" => (Tally::All, self.ty(|ty| ty == Type::PRED)?),
                _ => (Tally::Any, self.ty(|ty| ty == Type::PRED)?),
            };
            Some((tally, self.dest(ty)?))
        } else {
            None
        };
        let number = self.source(Type::B32)?;
        let threads = if self.has_thread_count(result.is_some()) { Some(self.source(Type::B32)?) } else { None };
        let reduction = match result {
            Some((tally, dest)) => Some((tally, dest, self.source(Type::PRED)?)),
            None => None,
        };
        Ok(Op::Barrier(Box::new(Barrier { number, threads, waits: mode != "arrive", reduction })))
    }
}
