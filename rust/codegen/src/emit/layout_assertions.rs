//! A C file that compiles only if every size and offset in the codecs is what NVIDIA's headers give.

use super::NOTICE;
use crate::layout;
use crate::model::Model;

const PROLOGUE: &str = r#"
#include <stddef.h>

#if defined(_WIN64) || defined(__LP64__)
#define CHOOSE(wide, linux32, windows32) wide
#elif defined(_WIN32)
#define CHOOSE(wide, linux32, windows32) windows32
#else
#define CHOOSE(wide, linux32, windows32) linux32
#endif

#define SIZE(type, a, b, c) _Static_assert(sizeof(type) == CHOOSE(a, b, c), "size of " #type)
#define FIELD(type, path, a, b, c, x, y, z) \
    _Static_assert(offsetof(type, path) == CHOOSE(a, b, c) && sizeof(((type *) 0)->path) == CHOOSE(x, y, z), \
                   "place of " #type "." #path)
"#;

pub fn source(models: &[Model]) -> String {
    let mut source = format!("{NOTICE}{PROLOGUE}");
    let has_layouts = |model: &&Model| model.structs.iter().any(|it| it.layout.is_some());
    for (model, headers) in
        models.iter().filter(has_layouts).filter_map(|model| Some((model, model.library.headers.as_ref()?)))
    {
        source.extend(headers.include.iter().map(|header| format!("\n#include <{header}>\n")));
        for (it, whole) in
            model.structs.iter().filter(|it| it.named_in_c).filter_map(|it| Some((it, it.layout.as_ref()?)))
        {
            // JCuda drops the `_t` of some names.
            let suffixed = format!("{}_t", it.class.name);
            let name = if model.declarations.synonyms.contains_key(&suffixed) { &suffixed } else { &it.class.name };
            let [a, b, c] = whole.size;
            source += &format!("\nSIZE({name}, {a}, {b}, {c});\n");
            for place in it.fields.iter().flat_map(|field| &field.place) {
                let [a, b, c] = place.offset;
                // An inner struct that C has no name for is covered by the places of its neighbours.
                if let Ok(layout::Layout { size: [x, y, z], .. }) = layout::of(&place.shape, &model.declarations) {
                    source += &format!("FIELD({name}, {}, {a}, {b}, {c}, {x}, {y}, {z});\n", place.path);
                }
            }
        }
    }
    source
}
