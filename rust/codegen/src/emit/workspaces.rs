//! The Java that asks a library how much workspace a call needs, and replaces one that is too short.

use super::extents;
use super::java::block;
use super::lowering::{Lowered, narrowed};
use crate::model::Model;
use crate::model::methods::Call;
use crate::model::workspaces::{QueryArgument, Workspace};

/// Runs last before the call.
pub fn replacements(call: &Call, lowered: &[Lowered], model: &Model) -> Vec<String> {
    let Some(query) = &call.size_query else { return Vec::new() };
    let answer_at = |it: &Workspace| format!("{}Asked", call.arguments[it.size].java.name);
    let values = query.arguments.iter().map(|argument| match argument {
        QueryArgument::Same(index) => lowered[*index].value.clone(),
        QueryArgument::Size(workspace) => answer_at(workspace),
        QueryArgument::Ignored => "frame.slot()".to_owned(),
    });
    let values = values.collect::<Vec<_>>().join(", ");
    let mut lines: Vec<String> =
        query.workspaces().map(|it| format!("long {} = frame.slot();", answer_at(it))).collect();
    lines.extend(block(
        &format!("if ({}Native.{}({values}) == 0)", model.native_prefix, query.export),
        query.workspaces().flat_map(|it| replacement(it, &answer_at(it), call, lowered)).collect(),
    ));

    let exists = format!("CudaLibrary.{}.hasSymbol(\"{}\")", model.binary().constant(), query.export);
    let conditions = [Some("Check.ENABLED".to_owned()), call.touches.as_ref().map(ToString::to_string)];
    let conditions: Vec<String> =
        conditions.into_iter().flatten().chain(query.may_be_dropped.then_some(exists)).collect();
    block(&format!("if ({})", conditions.join(" && ")), lines)
}

/// A negative size is left for the library to refuse.
fn replacement(workspace: &Workspace, answer_at: &str, call: &Call, lowered: &[Lowered]) -> Vec<String> {
    let (memory, size) = (&call.arguments[workspace.memory], &call.arguments[workspace.size].java);
    let asked = format!("frame.get{}({answer_at})", workspace.answer.accessor());
    let (place, bytes) = memory.extent().map_or(("onHost", size.name.clone()), |it| ("onDevice", extents::bytes(it)));
    let lend = format!("ShortWorkspaces.{place}(frame, {}, \"{}\", {bytes})", workspace.stand_ins, memory.java.name);
    block(
        &format!("if ({0} >= 0 && {0} < {asked})", size.name),
        vec![
            format!("{} = {};", size.name, narrowed(&asked, workspace.answer.java(), &size.java_type)),
            format!("{} = {lend};", lowered[workspace.memory].value),
        ],
    )
}
