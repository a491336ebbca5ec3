//! `cargo xtask api-coverage`: writes docs/api-coverage.md from the calls that a run of the GPU kit recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use xshell::Shell;

use crate::libraries::CLASSES;

const PAGE: &str = "docs/api-coverage.md";
const REASONS: &str = "tests/api-coverage-reasons.txt";
const LIBRARIES: &str = "rust/codegen/libraries";
const NO_REASON: &str = "No passing test calls it";

pub fn run(sh: &Shell, recordings: &[PathBuf]) -> Result<()> {
    let mut recording = Recording::default();
    for path in recordings {
        // A relative path is the user's, not the checkout's.
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        recording.add(&text).with_context(|| format!("cannot use {}", path.display()))?;
    }
    let mut origins = BTreeMap::new();
    for listing in sh.read_dir(LIBRARIES)?.iter().map(|folder| folder.join("listing.txt")).filter(|it| it.exists()) {
        origins.extend(listed_functions(&sh.read_file(listing)?));
    }
    let reasons = parse_reasons(&sh.read_file(REASONS)?).with_context(|| format!("cannot use {REASONS}"))?;
    sh.write_file(PAGE, page(&recording, &origins, &reasons)?)?;

    for function in recording.not_run().filter(|function| !reasons.contains_key(*function)) {
        eprintln!("warning: {function} did not run, and {REASONS} does not say why");
    }
    for function in reasons.keys().filter(|function| !recording.not_run().any(|other| other == *function)) {
        eprintln!("warning: {REASONS} has {function}, which ran or does not exist");
    }
    println!("Wrote {PAGE}");
    Ok(())
}

/// What `ferrule.coverage.Recording` wrote. A function is named `Class.method`.
#[derive(Default)]
struct Recording {
    gpus: BTreeSet<String>,
    functions: BTreeSet<String>,
    succeeded: BTreeSet<String>,
    failed_tests: BTreeSet<String>,
}

impl Recording {
    fn add(&mut self, text: &str) -> Result<()> {
        for (index, line) in text.lines().enumerate() {
            let (set, value) = match line.split_once(' ') {
                Some(("gpu", name)) => (&mut self.gpus, name),
                Some(("function", name)) => (&mut self.functions, name),
                Some(("succeeded", name)) => (&mut self.succeeded, name),
                Some(("failed", name)) => (&mut self.failed_tests, name),
                Some(("simulator", _)) => bail!("it was recorded on the simulator, and the page is about GPUs"),
                _ => bail!("line {} is not from a recording of API calls", index + 1),
            };
            set.insert(value.to_owned());
        }
        Ok(())
    }

    fn not_run(&self) -> impl Iterator<Item = &String> {
        self.functions.difference(&self.succeeded)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Jcuda,
    JcudaDeprecated,
    Added,
}

fn listed_functions(listing: &str) -> BTreeMap<String, Origin> {
    let mut functions = BTreeMap::new();
    let mut class = "";
    for line in listing.lines() {
        if !line.starts_with(' ') {
            class = line.rsplit('.').next().unwrap_or_default();
        } else if let Some((_, method)) = line.split_once('(').and_then(|(head, _)| head.rsplit_once(' ')) {
            let origin = functions.entry(format!("{class}.{method}")).or_insert(Origin::JcudaDeprecated);
            if !line.ends_with("[deprecated]") {
                *origin = Origin::Jcuda;
            }
        }
    }
    functions
}

/// A reason at the start of a line holds for the indented functions under it.
fn parse_reasons(text: &str) -> Result<BTreeMap<String, String>> {
    let mut reasons = BTreeMap::new();
    let mut reason = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if !line.starts_with(char::is_whitespace) {
            reason = Some(line);
            continue;
        }
        for function in line.split_whitespace() {
            let reason = reason.with_context(|| format!("{function} comes before any reason"))?;
            ensure!(reasons.insert(function.to_owned(), reason.to_owned()).is_none(), "{function} is there twice");
        }
    }
    Ok(reasons)
}

fn page(
    recording: &Recording,
    origins: &BTreeMap<String, Origin>,
    reasons: &BTreeMap<String, String>,
) -> Result<String> {
    ensure!(!recording.gpus.is_empty(), "no recording names a GPU; give the tests-api-calls.txt of a run of the kit");
    let gpus = Vec::from_iter(recording.gpus.iter().map(String::as_str)).join("; ");
    let failures = match recording.failed_tests.len() {
        0 => "No test failed in that run.".to_owned(),
        count => format!("Tests that failed in that run, and whose calls do not count: {count}."),
    };
    let mut page = format!(
        "# API coverage

Which functions the tests ran on a real GPU ({gpus}).
A function counts when it returned success to a test that passed; its overloads count as one.
{failures}

`cargo xtask api-coverage LOGS/tests-api-calls.txt` writes this page from what `bash run tests LOGS` records in the
GPU kit. The reasons come from `{REASONS}`.

## Totals

| Class | In JCuda 12.6.0 | Deprecated there | Added by Ferrule | All |
|---|---|---|---|---|
"
    );
    for class in CLASSES {
        let share = |wanted: Option<Origin>| {
            let functions = recording.functions.iter().filter(|function| {
                let origin = origins.get(*function).copied().unwrap_or(Origin::Added);
                method_in(class, function).is_some() && wanted.is_none_or(|wanted| wanted == origin)
            });
            let run = functions.clone().filter(|function| recording.succeeded.contains(*function)).count();
            match functions.count() {
                0 => "-".to_owned(),
                all => format!("{run} of {all} ({}%)", run * 100 / all),
            }
        };
        let shares = [Some(Origin::Jcuda), Some(Origin::JcudaDeprecated), Some(Origin::Added), None].map(share);
        writeln!(page, "| `{class}` | {} |", shares.join(" | "))?;
    }
    page.push_str("\n## Not run on a GPU\n");
    for class in CLASSES {
        let mut by_reason = BTreeMap::<&str, Vec<String>>::new();
        for function in recording.not_run() {
            if let Some(method) = method_in(class, function) {
                let reason = reasons.get(function).map_or(NO_REASON, String::as_str);
                by_reason.entry(reason).or_default().push(format!("`{method}`"));
            }
        }
        if !by_reason.is_empty() {
            writeln!(page, "\n### {class}\n\n| Reason | Functions |\n|---|---|")?;
        }
        for (reason, methods) in by_reason {
            writeln!(page, "| {} | {} |", reason.replace('|', "\\|"), methods.join(", "))?;
        }
    }
    Ok(page)
}

fn method_in<'a>(class: &str, function: &'a str) -> Option<&'a str> {
    function.strip_prefix(class)?.strip_prefix('.')
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "public class jcuda.runtime.JCuda
  public static int cudaA(int x)
  public static int cudaB(int x)  [deprecated]
  public static int cudaB(long x)
  public static int cudaOld()  [deprecated]
";

    #[test]
    fn counts_by_origin_and_lists_the_rest_by_reason() {
        let mut recording = Recording::default();
        let functions = ["A", "B", "Old", "New"].map(|name| format!("function JCuda.cuda{name}\n")).concat();
        recording.add(&functions).unwrap();
        recording.add("gpu Some GPU\r\nsucceeded JCuda.cudaA\r\nsucceeded JCuda.cudaNew\r\nfailed x\r\n").unwrap();
        let reasons = parse_reasons("# Comment\nRemoved\n  JCuda.cudaOld\n").unwrap();

        let page = page(&recording, &listed_functions(LISTING), &reasons).unwrap();

        assert!(page.contains("| `JCuda` | 1 of 2 (50%) | 0 of 1 (0%) | 1 of 1 (100%) | 2 of 4 (50%) |"), "{page}");
        assert!(page.contains("| `JCudaDriver` | - | - | - | - |"), "{page}");
        assert!(page.ends_with("| No passing test calls it | `cudaB` |\n| Removed | `cudaOld` |\n"), "{page}");
        assert!(page.contains("do not count: 1."), "{page}");
    }

    #[test]
    fn refuses_what_is_not_a_recording_from_a_gpu() {
        assert!(Recording::default().add("simulator Ferrule\n").unwrap_err().to_string().contains("simulator"));
        assert!(Recording::default().add("gpu x\nhello\n").unwrap_err().to_string().contains("line 2"));
        assert!(page(&Recording::default(), &BTreeMap::new(), &BTreeMap::new()).is_err());
    }

    #[test]
    fn the_committed_reasons_parse() {
        let text = std::fs::read_to_string(crate::root().join(REASONS)).unwrap();
        assert!(parse_reasons(&text).unwrap().keys().all(|name| CLASSES.iter().any(|c| method_in(c, name).is_some())));
    }
}
