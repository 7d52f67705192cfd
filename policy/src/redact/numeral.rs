//! The values of number words in English, Spanish and German.

use std::collections::HashMap;
use std::sync::LazyLock;

/// Each row counts from its first figure in steps of its second. A slash parts variants.
const ROWS: [(usize, usize, &str); 7] = [
    (
        0,
        1,
        "zero/nought/naught one two three four five six seven eight nine/niner ten eleven twelve \
         thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
    ),
    (20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"),
    (
        0,
        1,
        "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince \
         dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres \
         veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve",
    ),
    (30, 10, "treinta cuarenta cincuenta sesenta setenta ochenta noventa"),
    (
        100,
        100,
        "cien/ciento doscientos trescientos cuatrocientos quinientos seiscientos setecientos \
         ochocientos novecientos",
    ),
    (
        0,
        1,
        "null eins zwei/zwo drei vier funf/fuenf sechs sieben acht neun zehn elf zwolf/zwoelf \
         dreizehn vierzehn funfzehn sechzehn siebzehn achtzehn neunzehn",
    ),
    (20, 10, "zwanzig dreissig vierzig funfzig sechzig siebzig achtzig neunzig"),
];

pub(super) fn value(word: &str) -> Option<usize> {
    simple(word).or_else(|| compound(word, &[("tausend", 1000), ("hundert", 100)]))
}

fn simple(word: &str) -> Option<usize> {
    static VALUES: LazyLock<HashMap<&str, usize>> = LazyLock::new(|| {
        let mut values = HashMap::new();
        for (first, step, row) in ROWS {
            for (index, variants) in row.split(' ').enumerate() {
                values.extend(variants.split('/').map(|word| (word, first + index * step)));
            }
        }
        values
    });
    VALUES.get(word).copied()
}

/// German writes a number as one word: "achthundertfünfundzwanzig".
fn compound(word: &str, scales: &[(&str, usize)]) -> Option<usize> {
    let part = |word| if word == "ein" { Some(1) } else { simple(word) };
    let Some((&(name, scale), smaller)) = scales.split_first() else {
        let sum = |(ones, tens)| Some(part(ones)? + simple(tens)?);
        return simple(word).or_else(|| word.split_once("und").and_then(sum));
    };
    let Some((times, rest)) = word.split_once(name) else { return compound(word, smaller) };
    let times = if times.is_empty() { 1 } else { part(times)? };
    Some(times * scale + if rest.is_empty() { 0 } else { compound(rest, smaller)? })
}
