//! Reads the files in a library's folder.

use crate::declarations::Declarations;
use crate::libraries::Library;
use crate::listing::{self, Class};
use crate::overlay::Statement;
use crate::{cudarc, overlay};
use anyhow::{Context, Result};
use std::fs::read_to_string;
use std::path::Path;

pub struct Inputs {
    pub declarations: Declarations,
    pub statements: Vec<Statement>,
    /// What the listing has of the library's public class; empty if there is none.
    pub facade: Class,
    /// The other listed classes that this library generates.
    pub listed: Vec<Class>,
    pub has_listing: bool,
}

pub fn read(library: &Library, all: &[Library], cudarc: &Path) -> Result<Inputs> {
    let mut declarations = Declarations::default();
    let version = library.cudarc.as_ref().map_or(0, |it| it.version);
    let of_cudarc = library.cudarc.as_ref().map(|it| cudarc.join(&it.module).join("sys/mod.rs"));
    let additions = Some(library.folder.join("declarations.rs")).filter(|file| file.exists());
    for file in of_cudarc.iter().chain(&additions) {
        cudarc::read(&text_of(file)?, version, &mut declarations).with_context(|| file.display().to_string())?;
    }

    let listing = library.folder.with_file_name(library.part_of.as_ref().unwrap_or(&library.name)).join("listing.txt");
    let has_listing = listing.exists();
    let mut listed = if has_listing { listing::parse(&text_of(&listing)?)? } else { Vec::new() };
    let facade = listed.extract_if(.., |it| Some(it.name.as_str()) == library.facade()).next().unwrap_or_default();
    // Of the libraries that share a listing, each has its own public class, and the main one has the rest.
    listed.retain(|class| library.part_of.is_none() && all.iter().all(|it| it.facade() != Some(&class.name)));

    let statements = overlay::parse(&text_of(&library.folder.join("overlay.txt"))?)?;
    Ok(Inputs { declarations, statements, facade, listed, has_listing })
}

fn text_of(file: &Path) -> Result<String> {
    read_to_string(file).with_context(|| file.display().to_string())
}
