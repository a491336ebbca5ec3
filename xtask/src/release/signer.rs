//! OpenPGP signatures, made by GnuPG with a keyring that lasts for one release.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, TempDir, cmd};

use crate::tools;

pub const KEY: &str = "FERRULE_RELEASE_KEY";
pub const PASSPHRASE: &str = "FERRULE_RELEASE_PASSPHRASE";

pub struct Signer<'a> {
    keyring: Keyring<'a>,
    passphrase: String,
}

impl<'a> Signer<'a> {
    /// Takes an armoured secret key, and tries it at once, so that a wrong one does not cost a whole build.
    pub fn new(sh: &'a Shell, key: &str, passphrase: &str) -> Result<Self> {
        let keyring = Keyring::new(sh)?;
        let not_one_key = || format!("{KEY} must hold one key, as `gpg --armor --export-secret-keys ID` prints it");
        keyring.gpg().arg("--import").stdin(key).run().with_context(not_one_key)?;
        let keys = keyring.gpg().args(["--list-secret-keys", "--with-colons"]).read()?;
        ensure!(keys.lines().filter(|line| line.starts_with("sec:")).count() == 1, not_one_key());

        let trial = keyring.home.path().join("trial");
        sh.write_file(&trial, "")?;
        let signer = Self { keyring, passphrase: passphrase.trim_end_matches(['\r', '\n']).into() };
        signer.sign(&trial).with_context(|| format!("{KEY} cannot sign: check {PASSPHRASE}, and the key's expiry"))?;
        Ok(signer)
    }

    /// Writes `<file>.asc`.
    pub fn sign(&self, file: &Path) -> Result<()> {
        let gpg = self.keyring.gpg().args(["--passphrase-fd", "0", "--armor", "--detach-sign"]).arg(file);
        Ok(gpg.stdin(format!("{}\n", self.passphrase)).run()?)
    }
}

/// A private home for GnuPG, so that the user's own keys and settings are neither used nor changed.
pub struct Keyring<'a> {
    sh: &'a Shell,
    home: TempDir,
}

impl<'a> Keyring<'a> {
    pub fn new(sh: &'a Shell) -> Result<Self> {
        tools::require_programs(sh, &[("gpg".into(), "gnupg".into())])?;
        let home = sh.create_temp_dir()?;
        let path = home.path();
        cmd!(sh, "chmod 700 {path}").quiet().run()?;
        Ok(Self { sh, home })
    }

    pub fn gpg(&self) -> Cmd<'a> {
        let home = self.home.path();
        cmd!(self.sh, "gpg --homedir {home} --batch --quiet --pinentry-mode loopback").quiet()
    }
}

impl Drop for Keyring<'_> {
    fn drop(&mut self) {
        // If this fails, the agent still ends when it sees that its folder is gone.
        let home = self.home.path();
        let _ = cmd!(self.sh, "gpgconf --homedir {home} --kill gpg-agent").quiet().run();
    }
}
