//! The libraries that Ferrule binds: one folder each in `libraries/`, whose README describes the manifest.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Library {
    /// The folder's name, which also names the package `ferrule.internal.<name>`.
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub folder: PathBuf,
    /// Starts the name of `<Prefix>Native`.
    pub prefix: String,
    /// NVIDIA's page; `{}` stands for the page that the overlay's section names.
    pub reference: String,
    pub cudarc: Option<Cudarc>,
    pub status: Option<Status>,
    /// A library whose exports this one calls under names of its own; it then has no native methods.
    pub built_on: Option<String>,
    /// A library whose package and listing this one shares, and its binary unless it has its own.
    pub part_of: Option<String>,
    /// Whether each function has a JNI entry of its own, and not one that it shares with others of its signature.
    pub own_entries: bool,
    pub api: Option<Api>,
    pub binary: Option<Binary>,
    pub headers: Option<Headers>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cudarc {
    pub module: String,
    /// The CUDA version whose types are taken.
    pub version: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Status {
    /// The C type. A function that returns any other has no status.
    #[serde(rename = "type")]
    pub c_type: String,
    /// The hand-written class that words a failure. Without one, the exception has the name of the status.
    pub errors: Option<String>,
    /// The hand-written class that answers for a library which would crash on a handle that was never created.
    pub null_handles: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Api {
    pub package: String,
    /// The public class that holds the functions.
    pub class: Option<String>,
    /// Whether the package also gets the C enums and constants that JCuda lacks.
    #[serde(default)]
    pub all_constants: bool,
    /// Whether `setExceptionsEnabled` and `setLogLevel` throw without the library, as programs that probe for it expect.
    #[serde(default)]
    pub switches_load: bool,
    /// A Java statement with which every function of the class starts.
    pub prologue: Option<String>,
    /// The class of the same package whose `setExceptionsEnabled` and `setLogLevel` serve this one too.
    pub switches_in: Option<String>,
}

/// The shared library that has the functions.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Binary {
    /// The variant of the bridge's `Library`; in capitals, the constant of Java's `CudaLibrary`.
    pub name: String,
    pub title: String,
    /// Functions of which every version exports one, and no other library any.
    pub markers: Vec<String>,
    pub version: Option<VersionQuery>,
    /// NVIDIA's pip wheel, without `nvidia-` and `-cu12`.
    pub wheel: Option<String>,
    /// Whether it runs kernels of its own, which the simulator cannot.
    #[serde(default)]
    pub needs_gpu: bool,
    /// The names of the other binaries that it may be linked to, in the order in which they are opened.
    #[serde(default)]
    pub needs: Vec<String>,
    pub cuda_version: Option<CudaVersion>,
    pub linux: FileNames,
    pub windows: FileNames,
}

/// The function that tells the version, by its signature.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VersionQuery {
    Whole(String),
    MajorAndMinor(String),
    Property(String),
}

/// What a file's own version says of the CUDA that it needs, where its name says too little.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CudaVersion {
    /// It is the same, the minor version included.
    Own,
    /// It is of CUDA 13 from this version on; 10040 is 10.4.
    #[serde(rename = "first-of-13")]
    FirstOf13(u32),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileNames {
    pub cuda12: Vec<String>,
    pub cuda13: Vec<String>,
    pub companions: Option<Companions>,
}

/// How the names start of the files that a library needs from its own folder.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Companions {
    pub cuda12: String,
    pub cuda13: String,
}

/// NVIDIA's headers, against which the declarations are checked.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Headers {
    pub include: Vec<String>,
    #[serde(default)]
    pub define: Vec<String>,
    /// How the names start of the functions that they do not declare.
    #[serde(default)]
    pub lack: Vec<String>,
    /// The package of conda-forge that has them, if the wheels of the tests do not.
    pub conda: Option<String>,
}

/// Reads every folder, in the order of their names, but a library after the one that it depends on.
pub fn read_all(folder: &Path) -> Result<Vec<Library>> {
    let mut libraries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            libraries.push(read(&path).with_context(|| format!("{}/library.toml", path.display()))?);
        }
    }
    libraries.sort_by_key(|it| (it.base().unwrap_or(&it.name).to_owned(), it.base().is_some(), it.name.clone()));
    for library in &libraries {
        let is_sound = |base: &str| libraries.iter().any(|it| it.name == base && it.binary.is_some());
        ensure!(library.base().is_none_or(is_sound), "{} depends on no library with a [binary]", library.name);
        for needed in library.binary.iter().flat_map(|it| &it.needs) {
            let exists = libraries.iter().flat_map(|it| &it.binary).any(|it| it.name == *needed);
            ensure!(exists, "{} needs {needed}, which names no [binary]", library.name);
        }
    }
    Ok(libraries)
}

fn read(folder: &Path) -> Result<Library> {
    let name = folder.file_name().context("the folder has no name")?.to_string_lossy().into_owned();
    Ok(Library { name, folder: folder.to_owned(), ..parse(&fs::read_to_string(folder.join("library.toml"))?)? })
}

pub fn parse(manifest: &str) -> Result<Library> {
    let library: Library = toml::from_str(manifest)?;
    let has_exports = library.binary.is_some() || library.part_of.is_some();
    ensure!(!has_exports || library.built_on.is_none(), "built-on and a [binary] or part-of exclude each other");
    let has_functions = has_exports || library.built_on.is_some();
    ensure!(!has_functions || !library.prefix.is_empty(), "a library with functions needs a prefix");
    Ok(library)
}

impl Library {
    pub fn base(&self) -> Option<&str> {
        self.built_on.as_deref().or(self.part_of.as_deref())
    }

    pub fn package_of(&self, part: &Option<String>) -> String {
        part.iter().fold(self.internal_package(), |package, part| format!("{package}.{part}"))
    }

    pub fn internal_package(&self) -> String {
        format!("ferrule.internal.{}", self.name)
    }

    /// Where its handles, structs and constants go. A library without a public API keeps them to itself.
    pub fn package(&self) -> String {
        self.api.as_ref().map_or_else(|| self.internal_package(), |api| api.package.clone())
    }

    pub fn facade(&self) -> Option<&str> {
        self.api.as_ref()?.class.as_deref()
    }

    /// Whether C's enums, constants and handles get classes even if no listing has them.
    pub fn all_constants(&self) -> bool {
        self.api.as_ref().is_none_or(|api| api.all_constants)
    }
}

impl Binary {
    pub fn constant(&self) -> String {
        self.name.to_uppercase()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_a_manifest_that_is_misspelt_or_at_odds_with_itself() {
        let failure = |manifest| format!("{:#}", parse(manifest).unwrap_err());
        assert!(failure("prefx = 'A'").contains("unknown field `prefx`"));
        assert!(failure("prefix = 'A'\nbuilt-on = 'b'\npart-of = 'c'").ends_with("exclude each other"));
        assert!(failure("part-of = 'c'").ends_with("needs a prefix"));
    }

    #[test]
    fn a_library_comes_after_the_one_it_depends_on() {
        let libraries = read_all(Path::new("libraries")).unwrap();
        let place = |name: &str| libraries.iter().position(|it| it.name == name).unwrap();
        let dependent: Vec<_> = libraries.iter().filter_map(|it| Some((it.base()?, &it.name))).collect();
        assert!(!dependent.is_empty() && dependent.iter().all(|(base, name)| place(base) < place(name)));
    }
}
