use xshell::TempDir;

use super::*;
use crate::release::signer::Keyring;

const EMPTY_POM: &str = "<project>\n</project>\n";

/// A shell with these release variables and no others, in a stand-in for `dist/` whose jars hold `abc`.
fn release_with(variables: &[(&str, &str)]) -> Result<(Shell, TempDir)> {
    let sh = Shell::new()?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(sh.create_dir(folder.path().join("a folder"))?);
    for (name, value) in [URL, MAINTAINERS, KEY, PASSPHRASE].map(|name| (name, "")).iter().chain(variables) {
        sh.set_var(name, value);
    }
    for file in files() {
        sh.write_file(file.file_name().unwrap(), if file.extension().unwrap() == "pom" { EMPTY_POM } else { "abc" })?;
    }
    Ok((sh, folder))
}

fn files() -> Vec<PathBuf> {
    let of = |name| SUFFIXES.map(|suffix| format!("io/ferrule/{name}/{VERSION}/{name}-{VERSION}{suffix}").into());
    ARTIFACTS.into_iter().flat_map(of).collect()
}

/// Unpacks the bundle into the shell's folder, and asserts that it holds the files with these companions alone.
fn unpack(sh: &Shell, bundle: &Path, companions: &[&str]) -> Result<()> {
    let jar = java::tool("jar");
    let mut found: Vec<PathBuf> = cmd!(sh, "{jar} --list --file {bundle}").read()?.lines().map(Into::into).collect();
    let mut expected = files();
    expected.extend(files().iter().flat_map(|file| companions.iter().map(|kind| file.with_added_extension(kind))));
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
    Ok(cmd!(sh, "{jar} --extract --file {bundle}").run()?)
}

#[test]
fn without_variables_it_is_unsigned_reproducible_and_names_nobody() -> Result<()> {
    let (sh, _folder) = &release_with(&[])?;
    let bundler = Bundler::from_environment(sh)?;
    let bundle = bundler.write(&sh.current_dir())?;
    let first = sh.read_binary_file(&bundle)?;
    assert!(first == sh.read_binary_file(bundler.write(&sh.current_dir())?)?);
    assert!(bundler.shortfall().is_some_and(|text| text.contains(URL)));

    unpack(sh, &bundle, &["md5", "sha1"])?;
    let checksum = |kind| sh.read_file(files()[0].with_added_extension(kind));
    assert_eq!(checksum("md5")?, "900150983cd24fb0d6963f7d28e17f72");
    assert_eq!(checksum("sha1")?, "a9993e364706816aba3e25717850c26c9cd0d89d");
    assert_eq!(sh.read_file(&files()[3])?, EMPTY_POM);
    Ok(())
}

#[test]
#[ignore = "needs GnuPG"]
fn a_key_signs_every_file_and_a_wrong_one_is_refused_at_once() -> Result<()> {
    let owner = &Shell::new()?;
    let (own, checker) = (Keyring::new(owner)?, Keyring::new(owner)?);
    let phrase = "a $phrase with 'spaces'";
    let gpg = || own.gpg().args(["--passphrase", phrase]);
    gpg().args(["--quick-generate-key", "Throw-away key", "ed25519", "sign", "1d"]).run()?;
    let secret = gpg().args(["--armor", "--export-secret-keys"]).read()?.replace('\n', "\r\n");
    let public = gpg().args(["--armor", "--export"]).read()?;
    checker.gpg().arg("--import").stdin(&public).run()?;

    let good = [(URL, "https://example.org/project"), (MAINTAINERS, "Team"), (KEY, &secret), (PASSPHRASE, phrase)];
    let (sh, _folder) = &release_with(&good)?;
    let bundler = Bundler::from_environment(sh)?;
    assert_eq!(cmd!(sh, "printenv {KEY} {PASSPHRASE}").read()?.trim(), "");
    assert_eq!(bundler.shortfall(), None);
    unpack(sh, &bundler.write(&sh.current_dir())?, &["md5", "sha1", "asc"])?;
    assert!(sh.read_file(&files()[3])?.contains("<name>Team</name>"));
    for file in files().iter().map(|file| sh.current_dir().join(file)) {
        checker.gpg().arg("--verify").args([&file.with_added_extension("asc"), &file]).ignore_stderr().run()?;
    }

    let wrong: [(&[(&str, &str)], &str); 4] = [
        (&[(PASSPHRASE, "another")], PASSPHRASE),
        (&[(KEY, &public)], "must hold one key"),
        (&[(KEY, "key.asc")], "must hold one key"),
        (&[(URL, ""), (MAINTAINERS, "")], "a signed release also needs"),
    ];
    for (changed, cause) in wrong {
        let (sh, _folder) = &release_with(&[&good, changed].concat())?;
        let error = format!("{:#}", Bundler::from_environment(sh).err().expect("an error"));
        assert!(error.contains(cause) && !error.contains(phrase) && !error.contains("BEGIN"), "{error}");
    }
    Ok(())
}
