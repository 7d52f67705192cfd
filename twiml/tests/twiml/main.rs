mod documents;
mod escaping;
mod values;
