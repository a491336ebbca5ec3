//! The public class of a library's functions, which turns a failed status into an exception on request.

use super::java::{JavaFile, forward, give_back, head};
use super::{calls, javadoc};
use crate::libraries::Status;
use crate::model::Model;
use crate::model::methods::{Body, Method, Returns};

const CHECK: &str = "static int check(int status, String function)";
const THROWING: &str = "exceptionsEnabled || Strictness.applies()";

pub fn class(model: &Model) -> Option<JavaFile> {
    let library = &model.library;
    let name = library.facade()?;
    let switches_in = library.api.as_ref()?.switches_in.as_deref();
    let mut file = JavaFile::new(&library.package(), name, &library.name);
    file.doc(&[
        format!(
            "{} Each function returns its status, or throws it after {{@link {}#setExceptionsEnabled}}.",
            model.summary.clone().unwrap_or(format!("CUDA's {} API.", library.name)),
            switches_in.unwrap_or_default()
        ),
        format!(
            "A wrong argument throws before CUDA is called, and {}.",
            match library.built_on {
                Some(_) => "without a driver the status is {@code cudaErrorInsufficientDriver}",
                None => "a missing library throws {@link UnsatisfiedLinkError}",
            }
        ),
    ]);
    file.open(format!("public class {name}"));
    file.constants(&model.facade_constants);
    for (field, value) in &model.facade_values {
        file.line(format!("{} {} {} = {value};", field.modifiers, field.head.java_type, field.head.name));
    }
    file.blank();
    if switches_in.is_none() {
        file.line("private static volatile boolean exceptionsEnabled;");
        file.blank();
    }
    file.line(format!("private {name}() {{ }}"));
    file.blank();
    match switches_in {
        Some(class) => file.method(format!("private {CHECK}"), &[format!("return {class}.check(status, function);")]),
        None => switches(&mut file, model),
    }
    for method in &model.methods {
        file.member_doc(javadoc::of(method, model), method.signature.deprecated);
        file.method(head(&method.signature.modifiers, &method.signature), &body(method, model));
    }
    file.close();
    Some(file)
}

fn switches(file: &mut JavaFile, model: &Model) {
    let library = &model.library;
    let require = library.api.iter().filter(|api| api.switches_load).map(|_| calls::require_library(model));
    file.doc(&[
        "Sets how much Ferrule logs, in all its classes.",
        "",
        "@param logLevel the most detailed level to log",
    ]);
    file.method(
        "public static void setLogLevel(LogLevel logLevel)",
        &["Logging.setLevel(logLevel);".into()].into_iter().chain(require.clone()).collect::<Vec<_>>(),
    );
    file.doc(&[
        "Chooses whether this class's functions throw {@link jcuda.CudaException} for every status but success.",
        "",
        "@param enabled whether they throw; at first they do not",
    ]);
    file.method(
        "public static void setExceptionsEnabled(boolean enabled)",
        &require.chain(["exceptionsEnabled = enabled;".into()]).collect::<Vec<_>>(),
    );
    if let Some(status) = &library.status {
        file.method(CHECK, &[check(status)]);
    }
}

fn check(status: &Status) -> String {
    let failed = match &status.errors {
        Some(class) => format!("{class}.failed(status, function, {THROWING})"),
        None => {
            let class = status.c_type.trim_end_matches("_t");
            format!("Causes.failed(status, {class}.stringFor(status), function, {THROWING})")
        }
    };
    format!("return status == 0 ? 0 : {failed};")
}

fn body(method: &Method, model: &Model) -> Vec<String> {
    let name = &method.signature.head.name;
    let (mut lines, class) = match &method.body {
        Body::Removed(reason) => {
            return vec![format!("throw new UnsupportedOperationException(\"{name}: {reason}\");")];
        }
        Body::HandWritten(class) => (vec![calls::require_library(model)], class.clone()),
        Body::Bound(_) => (Vec::new(), calls::class_of(method)),
    };
    lines.extend(model.library.api.iter().filter_map(|api| api.prologue.clone()));
    let call = forward(&class, &method.signature);
    if let Some(status) = method.call().and_then(|it| it.status.as_ref()) {
        let has_result = method.returns != Returns::Nothing;
        let returned = &method.signature.head.java_type;
        lines.push(if has_result { format!("{returned} result = {call};") } else { format!("{call};") });
        lines.extend([format!("if ({THROWING}) {{"), format!("check({status}, \"{name}\");"), "}".into()]);
        lines.extend(has_result.then(|| "return result;".to_owned()));
        return lines;
    }
    let checked = if method.returns == Returns::Status { format!("check({call}, \"{name}\")") } else { call };
    lines.push(give_back(&method.signature, &checked));
    lines
}
