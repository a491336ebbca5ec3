//! Classes of constants: JCuda's, extended by what C has gained since.

use crate::declarations::{Constant, Declarations};
use crate::libraries::Library;
use crate::listing::Class;

pub struct Enum {
    pub name: String,
    pub constants: Vec<Constant>,
    /// The constant whose name `stringFor` gives, for each value.
    pub preferred: Vec<Constant>,
    /// Whether a value may combine several constants.
    pub is_flags: bool,
}

pub fn is_enum(class: &Class) -> bool {
    class.constructors.is_empty() && class.fields.is_empty() && !class.is_interface
}

pub fn enums(library: &Library, listed: &[Class], declarations: &Declarations) -> Vec<Enum> {
    let in_c = |name: &str| declarations.enum_constants(name).filter(|_| library.all_constants());
    let mut enums: Vec<Enum> = listed
        .iter()
        .filter(|class| is_enum(class))
        .map(|class| merge(&class.name, &class.constants, in_c(&class.name).unwrap_or_default()))
        .collect();
    let public_names = declarations.aliases.keys().chain(declarations.enums.keys());
    for name in public_names.filter(|name| !name.ends_with("_enum") && !name.contains("bindgen")) {
        if let Some(constants) = in_c(name)
            && listed.iter().all(|class| class.name != *name)
        {
            enums.push(merge(name, &[], constants));
        }
    }
    enums
}

pub fn of_facade(library: &Library, facade: &Class, declarations: &Declarations) -> Vec<Constant> {
    let in_c = declarations.constants.iter().filter(|it| library.all_constants() && !it.name.ends_with("_AS_INT"));
    merge(&facade.name, &facade.constants, in_c.cloned().collect()).constants
}

fn merge(name: &str, listed: &[Constant], in_c: Vec<Constant>) -> Enum {
    let is_listed = |constant: &Constant| listed.iter().any(|it| it.name == constant.name);
    let constants: Vec<Constant> = listed.iter().chain(in_c.iter().filter(|it| !is_listed(it))).cloned().collect();
    let place_in_c = |constant: &Constant| in_c.iter().position(|it| it.name == constant.name).unwrap_or(usize::MAX);
    let mut preferred = constants.clone();
    preferred.sort_by_key(|it| (it.value, !is_listed(it), it.deprecated, place_in_c(it)));
    preferred.dedup_by_key(|it| it.value);
    Enum { name: name.to_owned(), constants, preferred, is_flags: false }
}
