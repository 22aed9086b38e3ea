//! All that a value tells a serializer, so that values without `PartialEq` can be compared.
//!
//! JSON would not do: it writes `None`, `Some(None)` and `Some(f64::NAN)` alike.

use serde::de::value::Error;
use serde::ser::{self, Serialize, Serializer};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Serialized {
    label: String,
    children: Vec<Serialized>,
}

type Recorded = Result<Serialized, Error>;

const SEQUENCE: &str = "sequence";
const MAP: &str = "map";

impl Serialized {
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Recorded {
        value.serialize(Recorder)
    }

    /// Sorts every map and sequence. Serde does not tell a set from a list.
    pub fn sorted(mut self) -> Self {
        self.children = self.children.into_iter().map(Self::sorted).collect();
        if self.label == SEQUENCE || self.label == MAP {
            self.children.sort();
        }
        self
    }

    fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            children: Vec::new(),
        }
    }

    fn variant(name: &str, index: u32) -> Self {
        Self::new(format!("{name}::{index}"))
    }

    fn with<T: Serialize + ?Sized>(mut self, child: &T) -> Recorded {
        self.children.push(Self::of(child)?);
        Ok(self)
    }
}

struct Recorder;

macro_rules! scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method(self, value: $type) -> Recorded {
            Ok(Serialized::new(format!("{} {value:?}", stringify!($type))))
        }
    )*};
}

impl Serializer for Recorder {
    type Ok = Serialized;
    type Error = Error;
    type SerializeSeq = Serialized;
    type SerializeTuple = Serialized;
    type SerializeTupleStruct = Serialized;
    type SerializeTupleVariant = Serialized;
    type SerializeMap = Serialized;
    type SerializeStruct = Serialized;
    type SerializeStructVariant = Serialized;

    scalars! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_f32(f32), serialize_f64(f64),
        serialize_bool(bool), serialize_char(char), serialize_str(&str), serialize_bytes(&[u8])
    }

    fn serialize_none(self) -> Recorded {
        Ok(Serialized::new("None"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Recorded {
        Serialized::new("Some").with(value)
    }

    fn serialize_unit(self) -> Recorded {
        Ok(Serialized::new("()"))
    }

    fn serialize_unit_struct(self, name: &str) -> Recorded {
        Ok(Serialized::new(name))
    }

    fn serialize_unit_variant(self, name: &str, index: u32, _: &str) -> Recorded {
        Ok(Serialized::variant(name, index))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Recorded {
        Serialized::new(name).with(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Recorded {
        Serialized::variant(name, index).with(value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Recorded {
        Ok(Serialized::new(SEQUENCE))
    }

    fn serialize_tuple(self, _: usize) -> Recorded {
        Ok(Serialized::new("tuple"))
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Recorded {
        Ok(Serialized::new(name))
    }

    fn serialize_tuple_variant(self, name: &str, index: u32, _: &str, _: usize) -> Recorded {
        Ok(Serialized::variant(name, index))
    }

    fn serialize_map(self, _: Option<usize>) -> Recorded {
        Ok(Serialized::new(MAP))
    }

    fn serialize_struct(self, name: &str, _: usize) -> Recorded {
        Ok(Serialized::new(name))
    }

    fn serialize_struct_variant(self, name: &str, index: u32, _: &str, _: usize) -> Recorded {
        Ok(Serialized::variant(name, index))
    }
}

/// Implements the traits that add one child with each call.
macro_rules! compounds {
    ($($trait:ident::$method:ident($($key:ident)?)),*) => {$(
        impl ser::$trait for Serialized {
            type Ok = Self;
            type Error = Error;

            fn $method<T>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Error>
            where
                T: Serialize + ?Sized,
            {
                $(self.children.push(Self::new($key));)?
                self.children.push(Self::of(value)?);
                Ok(())
            }

            fn end(self) -> Recorded {
                Ok(self)
            }
        }
    )*};
}

compounds! {
    SerializeSeq::serialize_element(),
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(key),
    SerializeStructVariant::serialize_field(key)
}

impl ser::SerializeMap for Serialized {
    type Ok = Self;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.children.push(Self::new("entry").with(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let Some(entry) = self.children.pop() else {
            return Err(ser::Error::custom("a map has a value without a key"));
        };
        self.children.push(entry.with(value)?);
        Ok(())
    }

    fn end(self) -> Recorded {
        Ok(self)
    }
}
