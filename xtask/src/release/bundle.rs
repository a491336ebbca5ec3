//! The archive that Maven Central takes: a Maven repository with this release alone. Unpacked, it serves as one.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::publisher::{self, MAINTAINERS, Publisher, URL};
use super::signer::{KEY, PASSPHRASE, Signer};
use crate::build::ARTIFACTS;
use crate::{VERSION, java};

/// How the names of an artifact's files end.
pub const SUFFIXES: [&str; 4] = [".jar", "-sources.jar", "-javadoc.jar", ".pom"];
/// Any fixed time makes the archive reproducible.
const TIME: &str = "2026-01-01T00:00:00Z";

pub struct Bundler<'a> {
    sh: &'a Shell,
    publisher: Option<Publisher>,
    signer: Option<Signer<'a>>,
}

impl<'a> Bundler<'a> {
    /// Checks the release's variables, and hides the secret ones from all that `sh` runs afterwards.
    pub fn from_environment(sh: &'a Shell) -> Result<Self> {
        let read = |name| if sh.var_os(name).is_some() { sh.var(name) } else { Ok(String::new()) };
        let (key, passphrase) = (read(KEY)?, read(PASSPHRASE)?);
        sh.set_var(KEY, "");
        sh.set_var(PASSPHRASE, "");
        let publisher = Publisher::parse(&read(URL)?, &read(MAINTAINERS)?)?;
        let key = publisher::clean(&key);
        ensure!(key.is_empty() || publisher.is_some(), "a signed release also needs {URL} and {MAINTAINERS}");
        let signer = (!key.is_empty()).then(|| Signer::new(sh, key, &passphrase)).transpose()?;
        Ok(Self { sh, publisher, signer })
    }

    /// Completes the POMs in `dist`, and packs them and the jars there into the archive whose path it returns.
    pub fn write(&self, dist: &Path) -> Result<PathBuf> {
        let sh = self.sh;
        let repository = sh.create_temp_dir()?;
        let _inside = sh.push_dir(repository.path());
        let mut entries = Vec::new();
        for artifact in ARTIFACTS {
            if let Some(publisher) = &self.publisher {
                let pom = dist.join(format!("{artifact}-{VERSION}.pom"));
                sh.write_file(&pom, publisher.complete(&sh.read_file(&pom)?, VERSION)?)?;
            }
            let folder = Path::new("io/ferrule").join(artifact).join(VERSION);
            let created = sh.create_dir(&folder)?;
            for suffix in SUFFIXES {
                let name = format!("{artifact}-{VERSION}{suffix}");
                sh.copy_file(dist.join(&name), &created)?;
                self.vouch_for(&folder.join(name))?;
            }
            entries.extend(sh.read_dir(created)?.iter().filter_map(|file| file.file_name()).map(|it| folder.join(it)));
        }
        let (jar, bundle) = (java::tool("jar"), dist.join(format!("ferrule-{VERSION}-bundle.zip")));
        cmd!(sh, "{jar} --create --no-manifest --date={TIME} --file {bundle} {entries...}").quiet().run()?;
        Ok(bundle)
    }

    /// Why Maven Central would refuse the bundle.
    pub fn shortfall(&self) -> Option<String> {
        match (&self.publisher, &self.signer) {
            (None, _) => Some(format!("{URL}, {MAINTAINERS} and {KEY} are not set")),
            (_, None) => Some(format!("{KEY} is not set")),
            _ => None,
        }
    }

    /// Writes the file's checksums and signature beside it.
    fn vouch_for(&self, file: &Path) -> Result<()> {
        for kind in ["md5", "sha1"] {
            let line = self.sh.cmd(format!("{kind}sum")).arg(file).read()?;
            self.sh.write_file(file.with_added_extension(kind), line.split(' ').next().unwrap_or_default())?;
        }
        self.signer.as_ref().map_or(Ok(()), |signer| signer.sign(file))
    }
}

#[cfg(test)]
mod tests;
