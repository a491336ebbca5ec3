//! The list of libraries, for each part of the project that needs one.

use super::NOTICE;
use super::java::JavaFile;
use crate::libraries::{Binary, CudaVersion, VersionQuery};
use crate::model::Model;
use crate::output::Files;

/// A binary's place in this list is its slot in the bridge.
fn binaries(models: &[Model]) -> Vec<&Binary> {
    models.iter().filter_map(|model| model.library.binary.as_ref()).collect()
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn quoted(text: Option<&str>) -> String {
    text.map_or("null".to_owned(), |text| format!("\"{text}\""))
}

pub fn for_loader(models: &[Model]) -> JavaFile {
    let mut file = JavaFile::new("ferrule.internal.loader", "CudaLibraries", "loader");
    file.doc(&["The constants of {@link CudaLibrary}."]);
    file.open("public interface CudaLibraries");
    for (slot, binary) in binaries(models).into_iter().enumerate() {
        let platforms = [&binary.linux, &binary.windows];
        let names = platforms.iter().flat_map(|it| [&it.cuda12, &it.cuda13]);
        let names = names.map(|names| quoted(Some(&names.join("|"))));
        let companions = platforms.iter().map(|it| it.companions.as_ref());
        let companions = companions.flat_map(|it| [it.map(|it| &*it.cuda12), it.map(|it| &*it.cuda13)]).map(quoted);
        let first_of_13 = match binary.cuda_version {
            None => "0".to_owned(),
            Some(CudaVersion::Own) => "CudaLibrary.OWN_VERSION".to_owned(),
            Some(CudaVersion::FirstOf13(version)) => version.to_string(),
        };
        file.line(format!(
            "CudaLibrary {0} = new CudaLibrary({slot}, \"{0}\", \"{1}\", \"{2}\", {3}, \"{4}\", {first_of_13}, {5});",
            binary.constant(),
            binary.title,
            binary.markers.join("|"),
            quoted(binary.wheel.as_deref()),
            binary.needs.join("|").to_uppercase(),
            joined(names.chain(companions)),
        ));
    }
    file.blank();
    file.doc(&["By slot."]);
    file.line(format!("CudaLibrary[] ALL = {{{}}};", joined(binaries(models).iter().map(|it| it.constant()))));
    file.close();
    file
}

pub fn for_bridge(models: &[Model]) -> String {
    let binaries = binaries(models);
    let slots = binaries.iter().enumerate();
    let variants: String = slots.map(|(slot, it)| format!("    {} = {slot},\n", it.name)).collect();
    let query = |binary: &&Binary| match &binary.version {
        None => "    None,\n".to_owned(),
        Some(VersionQuery::Whole(name)) => format!("    Some(VersionQuery::Whole(c\"{name}\")),\n"),
        Some(VersionQuery::MajorAndMinor(name)) => format!("    Some(VersionQuery::MajorAndMinor(c\"{name}\")),\n"),
        Some(VersionQuery::Property(name)) => format!("    Some(VersionQuery::Property(c\"{name}\")),\n"),
    };
    format!(
        "{NOTICE}
use crate::version::VersionQuery;

/// The value is the slot that holds the open library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(dead_code, reason = \"shared entries get their addresses from Java\")]
pub enum Library {{
{variants}}}

pub const SLOT_COUNT: usize = {};

pub const VERSION_QUERIES: [Option<VersionQuery>; SLOT_COUNT] = [
{}];
",
        binaries.len(),
        binaries.iter().map(query).collect::<String>(),
    )
}

pub fn for_tests(models: &[Model]) -> String {
    let row = |model: &Model| {
        let library = &model.library;
        let facade = library.facade().map(|class| format!("{}.{class}", library.package()));
        let binary = model.binary.as_ref();
        format!(
            "        new BoundLibrary(\"{}\", {}, {}, {}, {}, {}),\n",
            library.name,
            quoted(facade.as_deref()),
            quoted(binary.map(Binary::constant).as_deref()),
            model.has_listing && library.part_of.is_none(),
            binary.is_some_and(|it| it.needs_gpu),
            binary.is_some_and(|it| it.version.is_some()),
        )
    };
    format!(
        "{NOTICE}package ferrule.testing;\n\n/** What the manifests say, for {{@link BoundLibrary}}. */\n\
         final class Manifests {{\n    static final BoundLibrary[] ALL = {{\n{}    }};\n\n    private Manifests() {{ }}\n}}\n",
        models.iter().map(row).collect::<String>()
    )
}

fn for_xtask(models: &[Model]) -> String {
    let classes = joined(models.iter().filter_map(|it| Some(format!("{:?}", it.library.facade()?))));
    let packages = models.iter().filter_map(|it| it.library.headers.as_ref()?.conda.as_ref());
    format!(
        "{NOTICE}
/// The public classes that hold functions.
pub const CLASSES: &[&str] = &[{classes}];

/// The packages of conda-forge with the headers that no wheel of the tests has.
pub const HEADER_PACKAGES: &[&str] = &[{}];
",
        joined(packages.map(|it| format!("{it:?}")))
    )
}

pub fn add_for_tools(models: &[Model], files: &mut Files) {
    files.add("tests/src/generated/java/ferrule/testing/Manifests.java", for_tests(models));
    files.add("xtask/src/generated/libraries.rs", for_xtask(models));
}
