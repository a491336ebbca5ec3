//! Completes the generated classes with their imports, which follow from the words in their code.

use super::java::JavaFile;
use super::{GENERATED_JAVA, NOTICE};
use crate::model::Model;
use crate::output::Files;
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use walkdir::WalkDir;

const HAND_WRITTEN_JAVA: &str = "java/ferrule/src/main/java";

/// The packages in `ferrule.internal` that a binding may use beside those of the libraries. All others are hidden from
/// it, so they can name their classes as they like.
const BELOW_BINDINGS: [&str; 6] = ["system", "loader", "lifetime", "memory", "staging", "math"];

/// The packages that have a class of each name.
type Classes = BTreeMap<String, BTreeSet<String>>;

pub fn add(java: Vec<JavaFile>, models: &[Model], root: &Path, files: &mut Files) -> Result<()> {
    let libraries: Vec<&str> = models.iter().map(|model| model.library.name.as_str()).collect();
    let mut classes = usable_classes(&root.join(HAND_WRITTEN_JAVA), &libraries)?;
    for file in &java {
        classes.entry(file.name.clone()).or_default().insert(file.package.clone());
    }
    for file in java {
        let imports = imports(&file, &classes)?;
        let gap = if imports.is_empty() { "" } else { "\n" };
        let path = format!("{GENERATED_JAVA}/{}/{}.java", file.package.replace('.', "/"), file.name);
        files.add(path, format!("{NOTICE}package {};\n\n{imports}{gap}{}", file.package, file.text()));
    }
    Ok(())
}

fn imports(file: &JavaFile, classes: &Classes) -> Result<String> {
    let own = format!("ferrule.internal.{}", file.library);
    let mut imports = BTreeSet::new();
    for (word, candidates) in file.words.iter().filter_map(|word| Some((word, classes.get(word)?))) {
        let preferred = [&file.package, &own, "ferrule.internal.core"];
        let in_part = || candidates.iter().map(String::as_str).find(|it| it.starts_with(&format!("{own}.")));
        let package = match preferred.into_iter().find(|it| candidates.contains(*it)).or_else(in_part) {
            Some(package) => package,
            None if candidates.len() == 1 => candidates.first().expect("has one"),
            None => bail!("{} uses {word}, which is in {candidates:?}", file.name),
        };
        imports.extend((package != file.package).then(|| format!("import {package}.{word};\n")));
    }
    Ok(imports.into_iter().collect())
}

fn usable_classes(folder: &Path, libraries: &[&str]) -> Result<Classes> {
    let mut classes = Classes::new();
    for entry in WalkDir::new(folder) {
        let relative = entry?.path().strip_prefix(folder)?.to_string_lossy().replace(['/', '\\'], ".");
        if let Some((package, name)) = relative.strip_suffix(".java").and_then(|class| class.rsplit_once('.'))
            && is_usable(package, libraries)
        {
            classes.entry(name.to_owned()).or_default().insert(package.to_owned());
        }
    }
    Ok(classes)
}

fn is_usable(package: &str, libraries: &[&str]) -> bool {
    match package.split('.').collect::<Vec<_>>()[..] {
        ["jcuda", ..] => true,
        ["ferrule", "internal", layer, ..] => BELOW_BINDINGS.contains(&layer) || libraries.contains(&layer),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_binding_sees_only_the_libraries_and_what_is_below_them() {
        let sees = |package| is_usable(package, &["driver"]);
        let below = ["jcuda", "jcuda.driver", "ferrule.internal.driver.code", "ferrule.internal.system.binary"];
        let above = ["ferrule", "ferrule.internal.sorting", "ferrule.internal.drivers", "ferrule.internal.new.memory"];
        assert_eq!((below.map(sees), above.map(sees)), ([true; 4], [false; 4]));
    }

    #[test]
    fn each_listed_package_exists() {
        let internal = Path::new("../..").join(HAND_WRITTEN_JAVA).join("ferrule/internal");
        BELOW_BINDINGS.iter().for_each(|layer| assert!(internal.join(layer).is_dir(), "{layer}"));
    }

    #[test]
    fn the_own_library_wins_a_name_and_a_tie_is_refused() {
        let classes = [("Plans".into(), ["ferrule.internal.a.part".into(), "ferrule.internal.b".into()].into())].into();
        let of_library = |library| {
            let mut file = JavaFile::new("jcuda", "User", library);
            file.line("Plans.check();");
            imports(&file, &classes).unwrap_or_else(|error| error.to_string())
        };
        assert_eq!(of_library("a"), "import ferrule.internal.a.part.Plans;\n");
        assert_eq!(of_library("b"), "import ferrule.internal.b.Plans;\n");
        assert!(of_library("c").starts_with("User uses Plans, which is in"));
    }
}
