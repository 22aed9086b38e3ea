//! Writes GraphWalker's JSON.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Document, Edge, Label, Model, Properties, Vertex, Weight};

const INFALLIBLE: &str = "every key is a string";

impl Document {
    /// The document as one line of JSON, which [`Document::from_json`] reads back whole.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Json(self)).expect(INFALLIBLE)
    }

    /// The same as [`Document::to_json`], indented.
    pub fn to_json_pretty(&self) -> String {
        serde_json::to_string_pretty(&Json(self)).expect(INFALLIBLE)
    }
}

/// Keeps serde out of the public types.
struct Json<'d, T>(&'d T);

trait Object {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error>;
}

impl<T: Object> Serialize for Json<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.0.members(&mut map)?;
        map.end()
    }
}

/// Writes a member, unless it is empty.
fn optional<M: SerializeMap, T>(map: &mut M, key: &str, value: &T) -> Result<(), M::Error>
where
    T: Serialize + Default + PartialEq,
{
    match *value == T::default() {
        true => Ok(()),
        false => map.serialize_entry(key, value),
    }
}

fn list<M: SerializeMap>(map: &mut M, key: &str, items: &[impl Object]) -> Result<(), M::Error> {
    map.serialize_entry(key, &Vec::from_iter(items.iter().map(Json)))
}

impl Object for Properties {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        (self.iter()).try_for_each(|(key, value)| map.serialize_entry(key, value))
    }
}

impl Object for Document {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        optional(map, "name", &self.name)?;
        optional(map, "seed", &self.seed)?;
        list(map, "models", &self.models)?;
        self.other.members(map)
    }
}

impl Object for Model {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        optional(map, "name", &self.name)?;
        optional(map, "id", &self.id)?;
        optional(map, "generator", &self.generator)?;
        optional(map, "startElementId", &self.start)?;
        optional(map, "actions", &self.actions)?;
        optional(map, "requirements", &self.requirements)?;
        optional(map, "predefinedPathEdgeIds", &self.predefined_path)?;
        optional(map, "properties", &self.properties)?;
        list(map, "vertices", &self.vertices)?;
        list(map, "edges", &self.edges)?;
        self.other.members(map)
    }
}

impl Object for Label {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        optional(map, "id", &self.id)?;
        optional(map, "name", &self.name)?;
        optional(map, "actions", &self.actions)?;
        optional(map, "requirements", &self.requirements)?;
        optional(map, "properties", &self.properties)?;
        self.other.members(map)
    }
}

impl Object for Vertex {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        self.label.members(map)?;
        optional(map, "sharedState", &self.shared_state)
    }
}

impl Object for Edge {
    fn members<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        self.label.members(map)?;
        optional(map, "sourceVertexId", &self.source)?;
        optional(map, "targetVertexId", &self.target)?;
        optional(map, "guard", &self.guard)?;
        match self.weight {
            Weight::Rest => map.serialize_entry("weight", &0.0),
            Weight::Chance(chance) => map.serialize_entry("weight", &chance),
            Weight::Never => map.serialize_entry("weight", "never"),
        }?;
        map.serialize_entry("dependency", &self.dependency)
    }
}
