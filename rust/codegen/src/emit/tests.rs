//! What the emitters print for small libraries, against expectations that are written out.

use super::{calls, codecs, entries, facade, javadoc, lists, signature_assertions};
use crate::model::Model;
use crate::output::Files;

const TYPES: &str = "
    struct Opaque { unused: [u8; 0] }
    type Session = *mut Opaque;
    type Complex = [f64; 2];
    struct Options { kind: c_int, size: usize, id: c_int }
";

fn model(c: &str, overlay: &str) -> Model {
    Model::sample(&format!("{TYPES} {c}"), overlay).unwrap()
}

fn failure(c: &str, overlay: &str) -> String {
    format!("{:#}", Model::sample(&format!("{TYPES} {c}"), overlay).err().unwrap())
}

/// The body of the first method, after the lines that require the library and name the function.
#[track_caller]
fn assert_body(c: &str, overlay: &str, expected: &str) {
    let model = model(c, overlay);
    let method = &model.methods[0];
    let body = calls::body(method, method.call().unwrap(), &model);
    assert_eq!(body[..2], ["CudaLibrary.SAMPLE.require();", "final String function = \"f\";"]);
    assert_eq!(body[2..], expected.trim().lines().map(str::trim).collect::<Vec<_>>());
}

/// Without regard to line breaks.
#[track_caller]
fn assert_has(source: &str, expected: &str) {
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words(source).contains(&words(expected)), "{source}");
}

#[test]
fn a_call_with_only_numbers_has_no_frame_and_no_name() {
    let model = model("unsafe fn f(frame_count: c_int) -> status {}", "f before[Log.frame(\"x\").function]");
    let method = &model.methods[0];
    let expected =
        ["CudaLibrary.SAMPLE.require();", "Log.frame(\"x\").function;", "return SampleNative.f(frame_count);"];
    assert_eq!(calls::body(method, method.call().unwrap(), &model), expected);
}

#[test]
fn outputs_are_written_after_success_and_a_new_handle_gets_its_owner() {
    assert_body(
        "unsafe fn f(made: *mut Session, parent: Session, size: *mut usize) -> status {}",
        "f made:new[parent] size:out? failed[Notes.take(outcome)]",
        r#"try (Frame frame = Frame.open(function)) {
            Check.required(made, function, "made");
            long madeAt = frame.slot();
            long parentValue = Handles.required(parent, function, "parent");
            long sizeAt = size == null ? 0 : frame.slotFor(size.length, "size");
            int outcome = SampleNative.f(madeAt, parentValue, sizeAt);
            if (outcome == 0) {
                Handles.created(made, Session.class, frame.getWord(madeAt), Handles.lifetime(parent, Session.class));
                if (size != null) {
                    size[0] = frame.getWord(sizeAt);
                }
            }
            if (outcome != 0) {
                Notes.take(outcome);
            }
            return outcome;
        }"#,
    );
}

#[test]
fn host_memory_is_lowered_after_its_size_and_copied_back() {
    assert_body(
        "unsafe fn f(into: *mut c_void, bytes: c_int, session: Session) -> status {}",
        "f into:out[bytes],copied session:end",
        r#"try (Frame frame = Frame.open(function)) {
            long sessionValue = Handles.required(session, function, "session");
            Lifetime ending = Handles.known(session, Session.class);
            Check.required(into, function, "into");
            long intoAt = HostPointers.copyDestination(frame, into, "into", bytes);
            int outcome = SampleNative.f(intoAt, bytes, sessionValue);
            if (outcome == 0) {
                Lifetimes.release(ending, function);
                frame.writeBack();
            }
            return outcome;
        }"#,
    );
}

#[test]
fn device_memory_is_checked_by_its_element_unless_its_factor_is_zero() {
    assert_body(
        "unsafe fn f(n: c_int, alpha: f32, x: *const Complex, y: *mut c_void, kind: c_int) {}",
        "f x:device[n],factor[alpha] y:device[2 * n],element[Types.size(kind)]? touches[n > 0]",
        r#"Check.required(x, function, "x");
        long xAt = MemoryPlace.onDevice(x, function, "x");
        long yAt = MemoryPlace.onDevice(y, function, "y");
        if (Check.ENABLED && n > 0) {
            if (!Pointers.isNull(y)) {
                DeviceExtents.check(y, Check.times(2 * n, Types.size(kind)), function, "y");
            }
            long xBytes = Check.times(n, 2 * 8);
            if (!DeviceExtents.holds(x, xBytes) && alpha != 0) {
                DeviceExtents.check(x, xBytes, function, "x");
            }
        }
        SampleNative.f(n, alpha, xAt, yAt, kind);"#,
    );
}

#[test]
fn optional_memory_is_needed_by_its_count_and_a_fresh_pointer_is_null() {
    assert_body(
        "unsafe fn f(n: c_int, x: *mut f64, y: *const c_int) {}",
        "f x:device[n],optional y:in,placed[p]?",
        r#"try (Frame frame = Frame.open(function)) {
            long xAt = MemoryPlace.onDevice(x, function, "x");
            long yAt = Pointers.isNull(y) ? 0 : p.source(frame, y, "y", 4);
            if (Check.ENABLED) {
                DeviceExtents.check(x, Check.times(n, 8), function, "x");
                if (!Pointers.isNull(y)) {
                    DeviceExtents.check(y, 4, function, "y");
                }
            }
            MemoryPlace.settle(frame, SampleNative.f(n, xAt, yAt));
        }"#,
    );
}

#[test]
fn a_descriptor_keeps_memory_once_it_exists_and_is_asked_before_work() {
    assert_body(
        "unsafe fn f(made: *mut Session, values: *mut f32, other: Session) -> status {}",
        "f made:new values:device[3],kept[made] other:uses",
        r#"try (Frame frame = Frame.open(function)) {
            Check.required(made, function, "made");
            long madeAt = frame.slot();
            Check.required(values, function, "values");
            long valuesAt = MemoryPlace.onDevice(values, function, "values");
            long otherValue = Handles.required(other, function, "other");
            KeptMemory.check(other, function, "other");
            if (Check.ENABLED) {
                DeviceExtents.check(values, Check.times(3, 4), function, "values");
            }
            int outcome = SampleNative.f(madeAt, valuesAt, otherValue);
            if (outcome == 0) {
                Handles.created(made, Session.class, frame.getWord(madeAt), null);
                KeptMemory.keep(made, "values", values, Check.times(3, 4));
            }
            return outcome;
        }"#,
    );
}

#[test]
fn words_that_make_no_sense_stop_the_generator() {
    let c = "unsafe fn f(session: Session, n: c_int, x: *mut f32) -> status {}";
    assert!(failure(c, "f x:device,kept[n]").ends_with("n is no handle that could keep it"));
    assert!(failure(c, "f x:out,kept[session]").ends_with("only `device` memory can be `kept`"));
    assert!(failure(c, "f x:device[n],factor[session]").ends_with("session cannot be a factor"));
    assert!(failure(c, "f x:in[n],placed[p],each[n]").ends_with("`each` is for an array of pointers"));
    assert!(failure(c, "defaults *:device\nf").ends_with("x: nothing classifies this pointer"));
}

#[test]
fn functions_of_one_signature_share_an_entry() {
    let c = "unsafe fn f(a: *mut c_void, b: c_int) -> status {} unsafe fn g(c: usize, d: c_uint) -> c_int {}
        unsafe fn h(a: i64, b: Complex) -> Complex {}";
    let models = [model(c, "native f g h")];
    let mut files = Files::default();
    entries::rust(&models, &mut files);
    let rust = files.0.into_values().collect::<String>();
    assert_eq!(rust.matches("shared_entry!").count(), 2);
    assert_has(&rust, "SharedNative_iPI, (a0: usize, a1: i32) -> i32);");
    assert_has(entries::shared_java(&models).text(), "native void zLZ(long address, long a0, long a1, long resultAt);");
    let java = entries::java(&models[0]).unwrap();
    assert_has(java.text(), r#"int g(long c, int d) { return SharedNative.iPI(EXPORTS.address(1, "g", 0), c, d); }"#);
}

#[test]
fn only_a_status_is_thrown() {
    let facade = facade::class(&model("unsafe fn f() -> status {} unsafe fn g() -> c_int {}", "section A a\nf\ng"));
    let text = facade.as_ref().unwrap().text();
    assert_has(text, r#"int f() { return check(ACalls.f(), "f"); }"#);
    assert_has(text, "int g() { return ACalls.g(); }");
    assert_has(text, "Causes.failed(status, ");
}

#[test]
fn the_javadoc_describes_each_visible_parameter() {
    let c = "unsafe fn f(s: Session, ids: *mut c_int, n: c_int, area: *mut c_void, flags: c_int) -> status {}";
    let model = model(c, "f ids:out[n]? area:device,kept[s] flags:fixed[0]");
    let expected = [
        "@param s in; not null",
        "@param ids out; may be null; at least {@code n} elements",
        "@param n in",
        "@param area in and out; not null; memory that the device can reach; kept by {@code s}",
        "@return the status",
    ];
    assert_eq!(javadoc::of(&model.methods[0], &model)[2..7], expected);
}

#[test]
fn a_codec_has_each_abis_offsets_and_leaves_results_to_the_call() {
    let model =
        model("unsafe fn f(options: *mut Options) {}", "struct Options size:if[kind=1|2] id:result\nf options:inout");
    let codecs = codecs::all(&model);
    let text = codecs[0].text();
    assert_has(text, "SIZE = Abi.choose(24, 12, 12);");
    assert_has(text, "AT_id = Abi.choose(16, 8, 8);");
    assert_has(text, "if (value.kind == 1 || value.kind == 2) { frame.putWord(at + AT_size, Check.size(");
    assert_has(text, "readResults(Frame frame, long at, Options value) { value.id = frame.getInt(at + AT_id); }");
    assert!(!text.contains("putInt(at + AT_id"), "{text}");
}

#[test]
fn the_loader_and_the_bridge_get_the_manifest() {
    let models = [model("", "")];
    assert_has(
        lists::for_loader(&models).text(),
        r#"SAMPLE = new CudaLibrary(0, "SAMPLE", "The sample", "a|b", null, "B|C", 10040, "old.so|older.so", "new.so", "", "new.dll",
            null, null, "x12", "x13");"#,
    );
    assert_has(&lists::for_bridge(&models), "Sample = 0,");
    assert_has(&lists::for_bridge(&models), r#"Some(VersionQuery::Property(c"sampleGetProperty")),"#);
}

#[test]
fn a_signature_assertion_has_widths_elements_and_what_is_written() {
    let model = model("unsafe fn f(a: *mut i64, b: *const Complex, c: usize, d: f32) -> status {}", "f a:out b:device");
    let expected = "FUNCTION(f, Bits<4>, To<8, true>, To<2 * 8, false>, Word, float);\n";
    assert_eq!(signature_assertions::assertion(&model.entries[0], &model), expected);
}

#[test]
fn an_export_carries_its_successor() {
    let model = Model::sample(
        "unsafe fn f() -> status {} unsafe fn g() -> status {}",
        "f successor[h or i]\nnative g successor[j]",
    )
    .unwrap();
    let file = super::entries::java(&model).unwrap();
    let java = file.text();
    assert!(java.contains(r#"EXPORTS.address(0, "f", 0, "h or i")"#) && java.contains(r#""g", 0, "j")"#), "{java}");
}

const SIZED: &str = "unsafe fn f(n: c_int, work: *mut f64, Lwork: c_int) -> status {}
    unsafe fn size(n: c_int, unused: *mut c_int, lwork: *mut c_int) -> status {}";

#[test]
fn a_workspace_is_replaced_if_its_query_asks_for_more() {
    assert_body(
        SIZED,
        "native size\nf work:device[Lwork],lent[Own.standIns()]? sized[size] touches[n > 0]",
        r#"try (Frame frame = Frame.open(function)) {
            long workAt = MemoryPlace.onDevice(work, function, "work");
            if (Check.ENABLED && n > 0) {
                if (!Pointers.isNull(work)) {
                    DeviceExtents.check(work, Check.times(Lwork, 8), function, "work");
                }
            }
            if (Check.ENABLED && n > 0) {
                long LworkAsked = frame.slot();
                if (SampleNative.size(n, frame.slot(), LworkAsked) == 0) {
                    if (Lwork >= 0 && Lwork < frame.getInt(LworkAsked)) {
                        Lwork = frame.getInt(LworkAsked);
                        workAt = ShortWorkspaces.onDevice(frame, Own.standIns(), "work", Check.times(Lwork, 8));
                    }
                }
            }
            return MemoryPlace.settle(frame, SampleNative.f(n, workAt, Lwork));
        }"#,
    );
}

#[test]
fn a_lent_workspace_needs_a_query_that_tells_its_size() {
    assert_has(&failure(SIZED, "f work:device[Lwork],lent[a]"), "`lent` needs `sized`");
    assert_has(
        &failure(SIZED, "native size\nf work:device[n],lent[a] sized[size]"),
        "lwork: it is the size of no memory",
    );
}
