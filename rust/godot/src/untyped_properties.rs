//! Property types that take any array or dictionary, typed or not, and any integer as layers.
//!
//! gdext's own refuse a plain `[layer]` from a script, and panic on an element of the wrong class. With these, the
//! elements are checked as they are read, and the error names the one that is wrong.

use godot::meta::conv::{ByRef, ByValue};
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

macro_rules! untyped {
    ($name:ident, $any:ty, $empty:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name(pub $any);

        impl Default for $name {
            fn default() -> Self {
                Self($empty)
            }
        }

        impl GodotConvert for $name {
            type Via = $any;

            fn godot_shape() -> GodotShape {
                <$any>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByRef;

            fn to_godot(&self) -> &$any {
                &self.0
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(via: $any) -> Result<Self, ConvertError> {
                Ok(Self(via))
            }
        }

        impl SimpleVar for $name {}
    };
}

untyped!(List, AnyArray, VarArray::new().upcast_any_array());
untyped!(Table, AnyDictionary, VarDictionary::new().upcast_any_dictionary());

impl FromIterator<(Variant, Variant)> for Table {
    fn from_iter<I: IntoIterator<Item = (Variant, Variant)>>(entries: I) -> Self {
        Self(entries.into_iter().collect::<VarDictionary>().upcast_any_dictionary())
    }
}

/// Physics or render layers. As in Godot's own nodes, they are the low 32 bits of any integer, so -1 is all of them.
#[derive(Clone, Copy, Debug)]
pub struct Layers(pub u32);

impl GodotConvert for Layers {
    type Via = i64;

    fn godot_shape() -> GodotShape {
        i64::godot_shape()
    }
}

impl ToGodot for Layers {
    type Pass = ByValue;

    fn to_godot(&self) -> i64 {
        self.0.into()
    }
}

impl FromGodot for Layers {
    fn try_from_godot(via: i64) -> Result<Self, ConvertError> {
        Ok(Self(via as u32))
    }
}

impl SimpleVar for Layers {}
impl Export for Layers {}
