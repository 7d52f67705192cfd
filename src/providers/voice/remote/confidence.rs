//! The words that a provider was unsure of, from whichever measure it gives.

use serde_json::Value;

/// Below this probability, a word or any piece of it is doubtful.
const SURE: f64 = 0.7;

/// From a list of words, with Deepgram's `confidence` or a Whisper server's `probability`.
pub fn doubtful_words(words: &Value) -> Vec<String> {
    let doubtful = words.as_array().into_iter().flatten().filter_map(|word| {
        let probability = word["confidence"].as_f64().or(word["probability"].as_f64())?;
        word["punctuated_word"].as_str().or(word["word"].as_str()).filter(|_| probability < SURE)
    });
    doubtful.flat_map(str::split_whitespace).map(str::to_owned).collect()
}

/// From OpenAI's `logprobs`, whose tokens are pieces of words. Punctuation is no one's doubt.
pub fn doubtful_tokens(logprobs: &Value) -> Vec<String> {
    let mut words = vec![(String::new(), false)];
    for entry in logprobs.as_array().into_iter().flatten() {
        let is_unsure = entry["logprob"].as_f64().is_some_and(|logprob| logprob.exp() < SURE);
        for character in entry["token"].as_str().unwrap_or_default().chars() {
            if character.is_whitespace() {
                words.push((String::new(), false));
            } else if let Some((word, is_doubtful)) = words.last_mut() {
                word.push(character);
                *is_doubtful |= is_unsure && character.is_alphanumeric();
            }
        }
    }
    words.into_iter().filter_map(|(word, is_doubtful)| is_doubtful.then_some(word)).collect()
}

/// Whether an OpenAI model takes a request for `logprobs`. The others refuse it.
pub fn has_logprobs(model: &str) -> bool {
    model.starts_with("gpt-4o") && model.contains("transcribe") && !model.contains("diarize")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_word_is_as_doubtful_as_its_least_likely_piece() {
        let tokens =
            [("It's", -0.01), (" $", 0.0), ("1", 0.0), ("50", -0.9), (" now", 0.0), (".", -2.0)];
        let logprobs = tokens.map(|(token, logprob)| json!({ "token": token, "logprob": logprob }));
        assert_eq!(doubtful_tokens(&json!(logprobs)), ["$150"]);
    }

    #[test]
    fn a_word_with_no_confidence_is_not_doubted() {
        let words = json!([{ "word": " 15", "probability": 0.4 }, { "word": "50" }, 7]);
        assert_eq!(doubtful_words(&words), ["15"]);
        assert_eq!(doubtful_tokens(&words), [""; 0]);
    }
}
