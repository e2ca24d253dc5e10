//! Attributes for the classes in `strewn-godot`. The generated code calls that crate's `properties` and `threads` modules.

mod properties;
mod property;
mod thread_guard;

use proc_macro::TokenStream;

/// Declares each property of a class once, on its field. Put this above `#[derive(GodotClass)]`.
///
/// ```ignore
/// #[properties]
/// #[derive(GodotClass)]
/// #[class(init, tool, base = Resource)]
/// pub struct StrewnLayer {
///     /// The editor's help.
///     #[property(default = 6.0, range = limits::SPACING, step = 0.01, exp, suffix = "m")]
///     spacing: f64,
///     base: Base<Resource>,
/// }
///
/// // gdext needs one primary block, even an empty one.
/// #[godot_api]
/// impl StrewnLayer {}
/// ```
///
/// | Key of `#[property]` | Meaning |
/// |---|---|
/// | `default = VALUE` | The first value. Without this key, it is `Default::default()`. |
/// | `range = LIMIT` | Checks numbers against a `Limit` or a `ZeroOr`, and gives the inspector the same range. |
/// | `step = 0.1`, `suffix = "m"`, `exp`, `degrees`, `hide_slider` | How the inspector shows `range`. |
/// | `choices = [Auto, HalfTurn]` | An index into a drop-down list. |
/// | `names = ITERATOR` | One of these `&str` names, in any letter case, with a drop-down list. |
/// | `check = TEST` | Any `Allows<T>`, in place of the check that the keys above give. |
/// | `hint = KIND` or `KIND(string)` | Any `PropertyHint`, in place of the hint that the keys above give. |
/// | `usage = STORAGE` | A `PropertyUsageFlags`, in place of `DEFAULT`. |
/// | `accessors = rule_name` | Names the methods `set_rule_name` and `get_rule_name`, where the base class has the usual names. |
/// | `core = field` | The field's name in the core struct, if that differs. See below. |
///
/// gdext's own attributes still work: `#[export_group]`, and `#[var(get, set)]` on a `PhantomVar`.
///
/// Each property gets `pub fn set_NAME(&mut self, value)`. A value that fails its check is reported and ignored, and so
/// is never stored. A new value is stored, and then the class's `edited(&mut self, property: &str)` is called. A resource
/// with no such method emits `changed`.
///
/// A node's setters have the [`macro@thread_guard`]. While the node is in the tree, other threads read a property from a
/// copy that the setter keeps, so Rust code should call the setter too, and not assign to the field. Arrays and
/// dictionaries can be edited in place, so they have no copy, and other threads wait for the main thread to read them.
///
/// `#[properties(core = Species)]` says that the properties are the fields of an engine-free struct. The class then gets
/// `from_core(base, &Species)`, `copy_core(&mut self, &Species)` and `to_core(&self)`, which convert by `CoreField`.
#[proc_macro_attribute]
pub fn properties(arguments: TokenStream, item: TokenStream) -> TokenStream {
    properties::expand(arguments.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Keeps other threads from binding a node that is in the scene tree. Put this above each of a node's inherent
/// `#[godot_api]` blocks.
///
/// gdext panics if one thread binds an object while another uses it, even for a shared bind. So each `#[func]` first
/// checks its caller. Off the main thread, with the node in the tree, a method that takes `&self` waits while the main
/// thread runs it. Any other reports an error and returns a default: `ERR_UNAVAILABLE` for an `Error`, an invalid `Signal`,
/// or else `Default::default()`. The worker of a sub-thread process group counts as another thread. A node outside the tree may be used by any thread.
///
/// ```ignore
/// #[thread_guard]
/// #[godot_api(secondary)]
/// impl StrewnWalls3D {
///     /// Guarded. Rust code still calls `self.clear()`, with no check.
///     #[func]
///     fn clear(&mut self) {}
///
///     /// Not guarded. If `threads::may_bind(&this)` is false, this must answer without binding.
///     #[any_thread]
///     #[func(gd_self)]
///     fn get_tile(this: Gd<Self>, tile: Vector2i) -> VarDictionary {}
/// }
/// ```
#[proc_macro_attribute]
pub fn thread_guard(_arguments: TokenStream, item: TokenStream) -> TokenStream {
    thread_guard::expand(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Tells gdext that the Rust methods with these `names` are registered under the same names.
///
/// `#[var(get, set)]` looks its methods up in a hidden struct, where gdext lists only the plain functions of a primary block.
fn accessor_names(class: &syn::Ident, names: &[syn::Ident]) -> proc_macro2::TokenStream {
    let table = quote::format_ident!("__godot_{class}_Funcs");
    quote::quote! {
        #[allow(dead_code, non_upper_case_globals)]
        impl #table {
            #(const #names: &str = stringify!(#names);)*
        }
    }
}
