//! JSON Schemas for the types of other crates that appear in answers, for `#[schemars(with)]`.
//!
//! Those of `copilot` are written out in `copilot.json`, which a test holds to a running gateway.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value};

/// Where an OpenAPI document keeps its named schemas.
pub const COMPONENTS: &str = "/components/schemas";

macro_rules! stand_in {
    ($name:ident = $schema:expr) => {
        pub enum $name {}

        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    };
    ($($name:ident),+) => {
        $(stand_in!($name = Schema::new_ref(format!("#{COMPONENTS}/{}", stringify!($name))));)+
    };
}

stand_in!(
    EndReason,
    Event,
    Hint,
    Mode,
    ModelStatus,
    Notice,
    Outcome,
    Party,
    Sms,
    State,
    Summary,
    Timings,
    Turn
);
stand_in!(Timestamp = json_schema!({ "type": "string", "format": "date-time" }));

/// What the stand-ins refer to, by name.
pub fn components() -> Map<String, Value> {
    serde_json::from_str(include_str!("copilot.json")).expect("copilot.json is a JSON object")
}
