//! A host that compiles the fixtures with the JDK, and makes up captured values from their declared types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use ferrule_translator::*;

/// In place of a number of dimensions, as in a request.
pub const FUNCTION: u8 = 4;

static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = scratch("classes");
    let sources = Path::new("tests/translation/java");
    let packages = ["ferrule", "ferrule/internal/pipelines", "fixtures"];
    let files = packages.into_iter().flat_map(|package| fs::read_dir(sources.join(package)).unwrap());
    compile(&classes, files.map(|file| file.unwrap().path()).filter(|path| path.is_file()));
    run(jdk("java").arg("-cp").arg(&classes).arg("fixtures.CopyJdk").arg(&classes));
    classes
});

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("translation").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn jdk(tool: &str) -> Command {
    Command::new(env::var_os("JAVA_HOME").map_or(tool.into(), |home| Path::new(&home).join("bin").join(tool)))
}

fn run(command: &mut Command) {
    let output = command.output().expect("these tests need a JDK");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn compile(into: &Path, files: impl IntoIterator<Item = PathBuf>) {
    run(jdk("javac").args(["--release", "17", "-d"]).arg(into).args(files));
}

#[derive(Default)]
pub struct Fixtures {
    /// The class files that have been read. A test may change them.
    pub files: BTreeMap<String, Vec<u8>>,
    captures: Vec<String>,
    nodes: Node,
}

impl Fixtures {
    /// With one more class, `Generated`, which has these members.
    pub fn with_generated(test: &str, members: &str) -> Self {
        let folder = scratch(test);
        fs::write(folder.join("Generated.java"), format!("class Generated {{ {members} }}")).unwrap();
        compile(&folder, [folder.join("Generated.java")]);
        let file = fs::read(folder.join("Generated.class")).unwrap();
        Self { files: BTreeMap::from([("Generated".to_owned(), file)]), ..Self::default() }
    }

    /// `kernel` is a class, a static method and the descriptors of its captures, with spaces between.
    pub fn translate(&mut self, kernel: &str, dimensions: u8) -> Result<Translation, Vec<Refusal>> {
        let [class, name, captures @ ..] = &kernel.split(' ').collect::<Vec<_>>()[..] else { panic!("{kernel}") };
        self.captures = captures.iter().map(|&capture| capture.to_owned()).collect();
        self.nodes = 0;
        let is_function = dimensions == FUNCTION;
        let (dimensions, index) = if is_function { (1, "J") } else { (dimensions, "I") };
        let descriptor = format!("({}{})V", captures.concat(), index.repeat(dimensions.into()));
        let shape = Shape::Lambda(Lambda {
            interface: "ferrule/Body".into(),
            markers: Vec::new(),
            invocation: Invocation::Static,
            target: Member { class: (*class).into(), name: (*name).into(), descriptor: descriptor.into() },
            captures: captures.len(),
        });
        let request = Request { dimensions, long_indexes: is_function, is_function, body: Captured { node: 0, shape } };
        translate(&request, self).map_err(|failure| match failure {
            Failure::Refused(refusals) => refusals,
            Failure::Host => panic!("this host does not fail"),
        })
    }

    fn value(&mut self, descriptor: &str) -> Result<Captured, HostFailed> {
        let element = descriptor.trim_start_matches('[');
        let dimensions = (descriptor.len() - element.len()) as u8;
        let class = element.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        let shape = match (element.bytes().next().and_then(Primitive::from_letter), class) {
            (Some(primitive), _) if dimensions == 0 => Shape::Primitive { primitive, fixed: None },
            (Some(element), _) if dimensions > 0 => Shape::Array { element, dimensions },
            (_, Some(_)) if dimensions > 0 => Shape::Objects { descriptor: descriptor.into(), length: 3 },
            (_, Some("java/lang/String")) => Shape::String("text".into()),
            (_, Some(class)) if class.ends_with("$Mode") => Shape::Enum { class: class.into(), fixed: None },
            (_, Some(class)) => Shape::Object { class: class.into() },
            _ => Shape::Unavailable("its type is malformed".into()),
        };
        self.nodes += 1;
        Ok(Captured { node: self.nodes, shape })
    }
}

impl Host for Fixtures {
    fn class(&mut self, name: &str) -> Result<Result<Vec<u8>, Name>, HostFailed> {
        let is_plain =
            name.split('/').all(|part| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || it == '$'));
        if !self.files.contains_key(name)
            && is_plain
            && let Ok(file) = fs::read(CLASSES.join(format!("{name}.class")))
        {
            self.files.insert(name.to_owned(), file);
        }
        Ok(self.files.get(name).cloned().ok_or_else(|| "there is none".into()))
    }

    fn field(&mut self, _: Node, field: &Member) -> Result<Captured, HostFailed> {
        self.value(&field.descriptor)
    }

    fn static_field(&mut self, field: &Member) -> Result<Captured, HostFailed> {
        self.value(&field.descriptor)
    }

    fn element(&mut self, container: Node, index: usize) -> Result<Captured, HostFailed> {
        self.value(&if container == 0 { self.captures[index].clone() } else { "Ljava/lang/Object;".to_owned() })
    }

    fn enum_constants(&mut self, class: &str) -> Result<Vec<Captured>, HostFailed> {
        self.nodes += 3;
        Ok((0..3).map(|it| Captured { node: self.nodes - it, shape: Shape::Object { class: class.into() } }).collect())
    }

    fn table(&mut self, _: Node) -> Result<Option<Vec<i64>>, HostFailed> {
        Ok(Some(vec![1, 2, 3]))
    }
}

/// Runs a test on the stack that the bridge gives the translator.
pub fn on_translators_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(wire::STACK_BYTES).spawn(test).unwrap();
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}
