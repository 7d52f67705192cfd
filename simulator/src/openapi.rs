//! Checks REST requests against Twilio's own OpenAPI file, `twilio_api_v2010.json`.

use std::{path::Path, sync::LazyLock};

use serde_json::Value;

use crate::{Error, Request, Result, rest::match_path};

/// A loaded OpenAPI file.
pub struct Spec(Value);

impl Spec {
    /// Reads the file at `path`.
    pub fn load(path: &Path) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::Setup(format!("cannot use {} as an OpenAPI file: {cause}", path.display()))
        };
        let bytes = std::fs::read(path).map_err(|error| unusable(&error))?;
        let spec: Value = serde_json::from_slice(&bytes).map_err(|error| unusable(&error))?;
        if spec["paths"].is_object() { Ok(Self(spec)) } else { Err(unusable(&"it has no paths")) }
    }

    /// What is wrong with a request's path, method, and parameter names, types and values.
    ///
    /// The APIs under `/v1` are described in other files, and pass unchecked.
    pub fn check(&self, request: &Request) -> Vec<String> {
        if request.endpoint.is_some() && request.path.starts_with("/v1/") {
            return Vec::new();
        }
        let Request { method, path, .. } = request;
        let problems = self.problems(request).into_iter();
        problems.map(|problem| format!("OpenAPI: {method} {path}: {problem}")).collect()
    }

    fn problems(&self, request: &Request) -> Vec<String> {
        let paths = self.0["paths"].as_object().into_iter().flatten();
        // A literal segment is a better match than a placeholder.
        let matched = paths
            .filter_map(|(template, item)| Some((match_path(template, &request.path)?, item)))
            .min_by_key(|(captures, _)| captures.len());
        let Some((captures, item)) = matched else { return vec!["no such path".into()] };
        let Some(operation) = item.get(request.method.to_lowercase()) else {
            return vec!["no such method".into()];
        };

        let mut problems = Vec::new();
        let declared = |place: &str, name: &str| {
            let parameter = list(&operation["parameters"])
                .find(|parameter| parameter["in"] == place && parameter["name"] == name);
            parameter.map(|parameter| &parameter["schema"])
        };
        let content = &operation["requestBody"]["content"];
        let body = self.resolve(&content["application/x-www-form-urlencoded"]["schema"]);
        for (name, value) in &captures {
            problems.extend(self.check_value(name, value, declared("path", name), 1));
        }
        for (name, value) in &request.query {
            let schema = declared("query", name);
            problems.extend(self.check_value(name, value, schema, count(&request.query, name)));
        }
        for (name, value) in &request.form {
            let schema = body["properties"].get(name);
            problems.extend(self.check_value(name, value, schema, count(&request.form, name)));
        }
        let required = list(&body["required"]).filter_map(Value::as_str);
        let missing = required.filter(|name| count(&request.form, name) == 0);
        problems.extend(missing.map(|name| format!("`{name}` is required")));
        problems.dedup();
        problems
    }

    fn check_value(
        &self,
        name: &str,
        value: &str,
        schema: Option<&Value>,
        occurrences: usize,
    ) -> Option<String> {
        let Some(schema) = schema else { return Some(format!("`{name}` is not a parameter")) };
        let mut schema = self.resolve(schema);
        if schema["type"] == "array" {
            schema = self.resolve(&schema["items"]);
        } else if occurrences > 1 {
            return Some(format!("`{name}` cannot be repeated"));
        }
        let kind = schema["type"].as_str().unwrap_or("string");
        let is_of_kind = match kind {
            "integer" => value.parse::<i64>().is_ok(),
            "number" => value.parse::<f64>().is_ok(),
            "boolean" => ["true", "false"].iter().any(|it| value.eq_ignore_ascii_case(it)),
            _ => true,
        };
        // An empty value is how a setting is cleared.
        let expected = if !is_of_kind {
            format!("of type {kind}")
        } else if schema["enum"].is_array() && !list(&schema["enum"]).any(|it| it == value) {
            format!("one of {}", schema["enum"])
        } else if value.is_empty() {
            return None;
        } else if schema["format"] == "uri" && url::Url::parse(value).is_err() {
            "an absolute URL".into()
        } else if schema["pattern"].as_str().is_some_and(|it| breaks_sid_pattern(it, value)) {
            format!("like {}", schema["pattern"])
        } else {
            return None;
        };
        Some(format!("`{name}` must be {expected}"))
    }

    fn resolve<'a>(&'a self, schema: &'a Value) -> &'a Value {
        let pointer = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
        pointer.and_then(|pointer| self.0.pointer(pointer)).unwrap_or(schema)
    }
}

/// Checks requests against the file that `TWILIO_OPENAPI` names, if it is set.
pub(crate) fn check_if_configured(requests: &[Request]) -> Vec<String> {
    static SPEC: LazyLock<Option<Result<Spec>>> = LazyLock::new(|| {
        let path = std::env::var_os("TWILIO_OPENAPI").filter(|path| !path.is_empty())?;
        Some(Spec::load(path.as_ref()))
    });
    match &*SPEC {
        None => Vec::new(),
        Some(Ok(spec)) => requests.iter().flat_map(|request| spec.check(request)).collect(),
        Some(Err(error)) => vec![format!("TWILIO_OPENAPI: {error}")],
    }
}

/// The file's patterns describe SIDs: `^CA[0-9a-fA-F]{32}$`, or `^(SM|MM)…` for a choice.
fn breaks_sid_pattern(pattern: &str, value: &str) -> bool {
    let Some(prefixes) = pattern.strip_suffix("[0-9a-fA-F]{32}$") else { return false };
    let is_hex =
        |digits: &str| digits.len() == 32 && digits.bytes().all(|it| it.is_ascii_hexdigit());
    let mut prefixes = prefixes.trim_matches(['^', '(', ')']).split('|');
    !prefixes.any(|prefix| value.strip_prefix(prefix).is_some_and(is_hex))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn count(pairs: &[(String, String)], name: &str) -> usize {
    pairs.iter().filter(|(key, _)| key == name).count()
}
