//! Records what cannot run on a GPU, and words the refusals that several places share.

use super::{Lowered, Lowering, Stop};
use crate::class::descriptor::source_name;
use crate::contract::{Frame, Member, Refusal};
use crate::limits;

pub const CALL_DIRECTLY: &str = "Call the method directly, or through a lambda";
pub const ON_THE_HOST: &str = "Do this before or after the kernel, and pass the data in arrays of primitives";
pub const REBUILD: &str = "Compile the class again, and check the tools that rewrite class files in your build";
pub const SPLIT: &str = "Split the work into several kernels, or call large methods from fewer places";
pub const COPY_OUT: &str = "Copy what the kernel needs of it into local variables or arrays of primitives first";
pub const USE_A_SCOPE: &str =
    "Make the array with Scope.copyOf, floats or the like, and Scope.keep it to outlive the scope";
const RANDOM: &str = "Make a ferrule.RandomStream in the kernel, from a seed and the index";
const PRINT: &str = "Write the values to an array and print them afterwards, or throw an exception that names them";
const ATOMICS: &str = "Use ferrule.Atomics on an element of an array";
const LOOP: &str = "Use arrays of primitives and a for loop";

/// Parts of the JDK that could only be refused deep inside, by the start of `class.method`.
const FOREIGN: &[(&str, &str)] = &[
    ("java/io/Print", PRINT),
    ("java/util/logging/", PRINT),
    ("org/slf4j/", PRINT),
    ("java/lang/Math.random", RANDOM),
    ("java/lang/StrictMath.random", RANDOM),
    ("java/util/Random.", RANDOM),
    ("java/util/random/", RANDOM),
    ("java/util/concurrent/ThreadLocalRandom.", RANDOM),
    ("java/security/SecureRandom.", RANDOM),
    ("java/util/concurrent/atomic/", ATOMICS),
    ("java/util/concurrent/locks/", ATOMICS),
    ("java/util/stream/", LOOP),
    ("java/util/Arrays.stream", LOOP),
    ("java/util/ArrayList.", LOOP),
    ("java/util/ArrayDeque.", LOOP),
    ("java/util/Linked", LOOP),
    ("java/util/Hash", LOOP),
    ("java/util/Tree", LOOP),
    ("java/util/PriorityQueue.", LOOP),
    ("java/util/Arrays.sort", "Write an insertion sort for a small array, or sort outside the kernel"),
    ("java/math/", "Use long or double"),
    ("java/lang/reflect/", CALL_DIRECTLY),
    ("java/lang/invoke/", CALL_DIRECTLY),
    ("java/lang/Class.", CALL_DIRECTLY),
    ("java/lang/System.", ON_THE_HOST),
    ("java/lang/Thread.", ON_THE_HOST),
    ("java/lang/ThreadLocal.", ON_THE_HOST),
    ("java/util/concurrent/", ON_THE_HOST),
    ("java/io/", ON_THE_HOST),
    ("java/nio/", ON_THE_HOST),
    ("java/net/", ON_THE_HOST),
    ("java/time/", ON_THE_HOST),
];

pub fn is_library(class: &str) -> bool {
    ["java/", "jdk/", "sun/", "kotlin/", "scala/"].iter().any(|prefix| class.starts_with(prefix))
}

pub fn member_name(member: &Member) -> String {
    match &*member.name {
        "<init>" => format!("new {}", source_name(&member.class)),
        name => format!("{}.{name}", source_name(&member.class)),
    }
}

impl Lowering<'_> {
    /// A library's method is refused once for each line that calls it, whatever else is wrong inside.
    pub(super) fn refuse(&mut self, what: String, instead: &'static str) -> Stop {
        self.times_refused += 1;
        let stack = self.kernel.stack(self.place);
        let users = |stack: &[Frame]| stack.iter().find(|frame| !is_library(&frame.class)).cloned();
        let in_library = stack.first().is_some_and(|frame| is_library(&frame.class));
        if !self.refusals.iter().any(|it| users(&it.stack) == users(&stack) && (in_library || it.what == what)) {
            self.refusals.push(Refusal { what, instead, stack });
        }
        if self.refusals.len() < limits::REFUSALS { Stop::Refused } else { Stop::Abandoned }
    }

    pub(super) fn abandon(&mut self, what: String, instead: &'static str) -> Stop {
        self.refuse(what, instead);
        Stop::Abandoned
    }

    pub(super) fn invalid(&mut self, why: &str) -> Stop {
        self.abandon(format!("The bytecode is not valid: {why}"), REBUILD)
    }

    pub(super) fn past_limit(&mut self, what: String) -> Stop {
        self.abandon(what, SPLIT)
    }

    pub(super) fn spend(&mut self, work: usize) -> Lowered {
        self.work += work;
        if self.work > limits::WORK || self.kernel.values.len() > 8 * limits::OPERATIONS {
            return Err(self.past_limit("The kernel is too large to translate, with every call inlined".to_owned()));
        }
        Ok(())
    }

    pub(super) fn refuse_if_foreign(&mut self, method: &Member) -> Lowered {
        let name = format!("{}.{}", method.class, method.name);
        match FOREIGN.iter().find(|(prefix, _)| name.starts_with(prefix)) {
            Some((_, instead)) => Err(self.refuse_call(method, instead)),
            None => Ok(()),
        }
    }

    pub(super) fn refuse_call(&mut self, method: &Member, instead: &'static str) -> Stop {
        self.refuse(format!("{} cannot run on a GPU", member_name(method)), instead)
    }

    pub(super) fn refuse_write(&mut self, field: &Member) -> Stop {
        self.refuse(
            format!("The field {} is written, but a kernel has only a copy of it", member_name(field)),
            "Write to an element of an array, with ferrule.Atomics if threads share it",
        )
    }

    pub(super) fn refuse_lock(&mut self) -> Stop {
        self.refuse("A GPU has no locks, so synchronized cannot run on it".to_owned(), ATOMICS)
    }

    pub(super) fn refuse_unavailable(&mut self, why: &str, instead: &'static str) -> Stop {
        self.refuse(format!("A captured value cannot be used: {why}"), instead)
    }
}
