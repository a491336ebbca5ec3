//! What a shared library needs and offers, whether it is ELF or PE.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use object::elf::DT_NEEDED;
use object::read::elf::{Dyn, ElfFile, FileHeader, Sym};
use object::{Architecture, BinaryFormat, File, Object};

#[derive(Debug)]
pub struct Binary {
    pub format: BinaryFormat,
    pub architecture: Architecture,
    pub libraries: BTreeSet<String>,
    pub imports: Vec<Import>,
    /// The symbol versions that it asks for, such as `GLIBC_2.14`.
    pub versions: BTreeSet<String>,
    pub exports: BTreeSet<String>,
}

/// A symbol without which the library does not work. Weak ones are not among them.
#[derive(Debug)]
pub struct Import {
    pub symbol: String,
    /// Where the linker found it. ELF records that for versioned symbols only, which all of the system's are.
    pub library: Option<String>,
    pub version: Option<String>,
}

impl Binary {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let file = File::parse(bytes)?;
        let mut binary = Self {
            format: file.format(),
            architecture: file.architecture(),
            libraries: BTreeSet::new(),
            imports: Vec::new(),
            versions: BTreeSet::new(),
            exports: file.exports()?.iter().map(|export| text(export.name())).collect(),
        };
        match &file {
            File::Elf32(elf) => binary.read_elf_needs(elf)?,
            File::Elf64(elf) => binary.read_elf_needs(elf)?,
            File::Pe32(_) | File::Pe64(_) => {
                for import in file.imports()? {
                    let library = text(import.library()).to_lowercase();
                    binary.libraries.insert(library.clone());
                    binary.imports.push(Import { symbol: text(import.name()), library: Some(library), version: None });
                }
            }
            _ => bail!("it is neither an ELF nor a PE file"),
        }
        Ok(binary)
    }

    fn read_elf_needs<Elf: FileHeader>(&mut self, elf: &ElfFile<Elf>) -> Result<()> {
        let (endian, data, sections) = (elf.endian(), elf.data(), elf.elf_section_table());
        let symbols = elf.elf_dynamic_symbol_table();
        let strings = symbols.strings();
        let Some((entries, _)) = sections.dynamic(endian, data)? else { bail!("it has no dynamic section") };
        for entry in entries.iter().filter(|entry| entry.tag32(endian) == Some(DT_NEEDED)) {
            self.libraries.insert(text(entry.string(endian, strings)?));
        }
        if let Some((mut needs, _)) = sections.gnu_verneed(endian, data)? {
            while let Some((_, mut versions)) = needs.next()? {
                while let Some(version) = versions.next()? {
                    self.versions.insert(text(version.name(endian, strings)?));
                }
            }
        }
        let versions = sections.versions(endian, data)?.unwrap_or_default();
        // Entry 0 is the null symbol.
        for (index, symbol) in symbols.enumerate().skip(1) {
            if symbol.is_undefined(endian) && !symbol.is_weak() {
                let version = versions.version(versions.version_index(endian, index))?;
                self.imports.push(Import {
                    symbol: text(symbol.name(endian, strings)?),
                    library: version.and_then(|version| version.file()).map(text),
                    version: version.map(|version| text(version.name())),
                });
            }
        }
        Ok(())
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
