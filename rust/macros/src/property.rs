//! One `#[property(...)]`: its keys, and the gdext attributes and the check that follow from them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Expr, Field, Ident, LitFloat, LitStr, Meta, Result, Type, parse_quote};

/// The flags of a range, in the order in which Godot writes them.
const RANGE_FLAGS: [&str; 3] = ["exp", "degrees", "hide_slider"];

/// A `PropertyHint`, and an expression for its string.
type Hint = (Ident, Option<TokenStream>);

pub struct Property {
    pub name: Ident,
    pub ty: Type,
    pub keys: Keys,
}

/// The keys of the attribute. The crate's `properties` macro documents each.
#[derive(Default)]
pub struct Keys {
    pub default: Option<Expr>,
    pub accessors: Option<Ident>,
    /// The field's name in the engine-free struct that the class mirrors.
    pub core: Option<Ident>,
    range: Option<Expr>,
    step: Option<f64>,
    suffix: Option<String>,
    flags: Vec<&'static str>,
    /// The variants of an integer enum.
    choices: Vec<String>,
    /// The strings that are allowed.
    names: Option<Expr>,
    check: Option<Expr>,
    hint: Option<Hint>,
    usage: Option<Ident>,
}

impl Keys {
    fn parse(attribute: &Attribute) -> Result<Self> {
        let mut keys = Self::default();
        if matches!(attribute.meta, Meta::Path(_)) {
            return Ok(keys);
        }
        attribute.parse_nested_meta(|key| {
            let name = key.path.require_ident()?.to_string();
            if let Some(flag) = RANGE_FLAGS.into_iter().find(|flag| *flag == name) {
                keys.flags.push(flag);
                return Ok(());
            }
            let value = key.value()?;
            match name.as_str() {
                "default" => keys.default = Some(value.parse()?),
                "accessors" => keys.accessors = Some(value.parse()?),
                "core" => keys.core = Some(value.parse()?),
                "range" => keys.range = Some(value.parse()?),
                "step" => keys.step = Some(value.parse::<LitFloat>()?.base10_parse()?),
                "suffix" => keys.suffix = Some(value.parse::<LitStr>()?.value()),
                "names" => keys.names = Some(value.parse()?),
                "check" => keys.check = Some(value.parse()?),
                "usage" => keys.usage = Some(value.parse()?),
                "choices" => {
                    let list: syn::ExprArray = value.parse()?;
                    keys.choices = list.elems.iter().map(|choice| quote!(#choice).to_string()).collect();
                }
                "hint" => {
                    let kind = value.parse()?;
                    let string: Option<proc_macro2::Group> = value.parse()?;
                    keys.hint = Some((kind, string.map(|group| group.stream())));
                }
                _ => return Err(key.error("this is not a key of `#[property]`")),
            }
            Ok(())
        })?;
        if keys.range.is_none() && !keys.range_options().is_empty() {
            return Err(syn::Error::new_spanned(attribute, "a step, a suffix or a flag needs a `range`"));
        }
        Ok(keys)
    }

    /// What follows the two ends in a range's hint string.
    fn range_options(&self) -> String {
        let flags = RANGE_FLAGS.into_iter().filter(|flag| self.flags.contains(flag)).map(String::from);
        let suffix = self.suffix.iter().map(|suffix| format!("suffix:{suffix}"));
        self.step.iter().map(f64::to_string).chain(flags).chain(suffix).map(|option| format!(",{option}")).collect()
    }

    fn hint(&self) -> Option<Hint> {
        let (options, choices) = (self.range_options(), self.choices.join(","));
        let (kind, string) = match (&self.hint, &self.range, &self.names) {
            (Some(hint), ..) => return Some(hint.clone()),
            (_, Some(range), _) => ("RANGE", quote!(&crate::properties::range_hint(#range, #options))),
            (.., Some(names)) => ("ENUM", quote!(&crate::properties::enum_hint(#names))),
            _ if !choices.is_empty() => ("ENUM", quote!(#choices)),
            _ => return None,
        };
        Some((format_ident!("{kind}"), Some(string)))
    }

    /// The validator of the property's values: an expression that implements `Allows`.
    pub fn check(&self) -> Option<TokenStream> {
        let words = self.choices.iter().map(|choice| lower_case_words(choice));
        (self.check.as_ref().or(self.range.as_ref()).map(|check| quote!(#check)))
            .or_else(|| self.names.as_ref().map(|names| quote!(crate::properties::NameIn::new(#names))))
            .or_else(|| (!self.choices.is_empty()).then(|| quote!(crate::properties::OneOf(&[#(#words),*]))))
    }
}

/// `HalfTurn` becomes "half turn".
fn lower_case_words(name: &str) -> String {
    let spaced = name.chars().flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    spaced.collect::<String>().trim().to_lowercase()
}

impl Property {
    /// Removes the `#[property]` from `field`, if there is one.
    pub fn take_from(field: &mut Field) -> Result<Option<Self>> {
        let attribute = field.attrs.extract_if(.., |attribute| attribute.path().is_ident("property")).next();
        let (Some(attribute), Some(name)) = (attribute, field.ident.clone()) else { return Ok(None) };
        Ok(Some(Self { name, ty: field.ty.clone(), keys: Keys::parse(&attribute)? }))
    }

    pub fn setter(&self) -> Ident {
        format_ident!("set_{}", self.keys.accessors.as_ref().unwrap_or(&self.name))
    }

    pub fn getter(&self) -> Ident {
        format_ident!("get_{}", self.keys.accessors.as_ref().unwrap_or(&self.name))
    }

    /// The attributes with which gdext registers the property.
    pub fn gdext_attributes(&self) -> Vec<Attribute> {
        let (setter, getter, hint) = (self.setter(), self.getter(), self.keys.hint());
        let mut attributes: Vec<Attribute> =
            self.keys.default.iter().map(|default| parse_quote!(#[init(val = #default)])).collect();
        if hint.is_none() && self.keys.usage.is_none() {
            // gdext works out the hint from the type.
            attributes.extend([parse_quote!(#[export]), parse_quote!(#[var(set = #setter, get = #getter)])]);
            return attributes;
        }
        let usage = self.keys.usage.clone().unwrap_or_else(|| format_ident!("DEFAULT"));
        let hint = hint.map(|(kind, string)| {
            let string = string.into_iter();
            quote!(hint = #kind, #(hint_string = #string,)*)
        });
        attributes.push(parse_quote!(#[var(set = #setter, get = #getter, #hint usage_flags = [#usage])]));
        attributes
    }
}
