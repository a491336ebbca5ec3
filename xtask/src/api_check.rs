//! `cargo xtask api-check`: what a program could use in a release is still there, as source and as class files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{java, tools};

/// The commits that users have. Each new release is added here.
const RELEASES: [&str; 1] = ["477aee2"];

pub fn run(sh: &Shell) -> Result<()> {
    java::maven(sh).args(["--quiet", "--projects", "ferrule", "process-classes"]).run()?;
    RELEASES.iter().try_for_each(|commit| {
        compare(sh, &released_jar(sh, commit)?, &java::jar("ferrule"))
            .with_context(|| format!("the comparison with the API of {commit} has failed"))
    })
}

fn compare(sh: &Shell, old: &Path, new: &Path) -> Result<()> {
    let jars = [format!("-Dapi.old={}", old.display()), format!("-Dapi.new={}", new.display())];
    Ok(java::maven(sh).args(["--quiet", "--non-recursive", "japicmp:cmp"]).args(jars).run()?)
}

/// The classes of a commit, without its natives.
fn released_jar(sh: &Shell, commit: &str) -> Result<PathBuf> {
    let folder = tools::cached(sh, &format!("released-{commit}"), commit, |folder| {
        let archive = sh.create_dir(folder)?.join("sources.zip");
        let sources = ["java/ferrule/src/main/java", "java/ferrule/src/generated/java"];
        cmd!(sh, "git archive --output {archive} {commit} {sources...}")
            .run()
            .context("this check needs the project's history: git fetch --unshallow")?;
        let files = cmd!(sh, "git ls-tree -r --name-only {commit} {sources...}").read()?;
        java::unpack(sh, &archive, folder)?;
        let _inside = sh.push_dir(folder);
        compile(sh, &files, "ferrule.jar")
    })?;
    Ok(folder.join("ferrule.jar"))
}

/// Compiles the files, one on each line, into a jar in the shell's folder.
fn compile(sh: &Shell, files: &str, name: &str) -> Result<()> {
    let (javac, jar) = (java::tool("javac"), java::tool("jar"));
    sh.write_file("files.txt", files)?;
    cmd!(sh, "{javac} --release 8 -nowarn -encoding UTF-8 -d classes @files.txt").run()?;
    Ok(cmd!(sh, "{jar} --create --file {name} -C classes .").run()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "fetches japicmp with Maven"]
    fn only_the_loss_of_a_public_member_fails() -> Result<()> {
        let sh = &Shell::new()?;
        sh.change_dir(crate::root());
        let folder = sh.create_temp_dir()?;
        let jar = |name: &str, public: &str, internal: &str| -> Result<PathBuf> {
            let _inside = sh.push_dir(folder.path());
            sh.write_file("A.java", format!("package ferrule; public class A {{ {public} }}"))?;
            sh.write_file("B.java", format!("package ferrule.internal.core; public class B {{ {internal} }}"))?;
            compile(sh, "A.java\nB.java", name).map(|()| folder.path().join(name))
        };
        let (field, method) = ("public int x;", "protected void f() {}");
        let old = jar("old.jar", &format!("{field}{method}"), field)?;
        assert!(compare(sh, &old, &jar("more.jar", &format!("{field}{method} public int y;"), "")?).is_ok());
        assert!(compare(sh, &old, &jar("no-field.jar", method, field)?).is_err());
        assert!(compare(sh, &old, &jar("no-method.jar", field, field)?).is_err());
        Ok(())
    }
}
