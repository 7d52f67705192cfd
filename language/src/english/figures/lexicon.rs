//! The classes of words that the grammar of figures needs.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::english::text::Text;

/// Phrases parted by commas, in which `a|b` is either word. None reaches across punctuation.
pub struct Class {
    phrases: &'static str,
    by_first_word: OnceLock<HashMap<&'static str, Vec<Vec<&'static str>>>>,
}

impl Class {
    const LONGEST_PHRASE: usize = 6;

    pub const fn new(phrases: &'static str) -> Self {
        Self { phrases, by_first_word: OnceLock::new() }
    }

    /// What may follow `word` in a phrase that it opens.
    fn tails(&self, word: &str) -> &[Vec<&'static str>] {
        let index = self.by_first_word.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::new();
            for mut steps in self.phrases.split(',').map(str::split_whitespace) {
                let (first, tail) = (steps.next().unwrap_or_default(), Vec::from_iter(steps));
                for word in first.split('|').filter(|word| !word.is_empty()) {
                    index.entry(word).or_default().push(tail.clone());
                }
            }
            index
        });
        index.get(word).map_or(&[], Vec::as_slice)
    }

    /// Whether `word` is a whole phrase of the class.
    pub fn has(&self, word: &str) -> bool {
        self.tails(word).iter().any(Vec::is_empty)
    }

    fn ends(&self, text: &Text, start: usize) -> impl Iterator<Item = usize> {
        let fits = move |tail: &&Vec<&str>| {
            let mut steps = tail.iter().zip(start + 1..);
            steps.all(|(step, at)| step.split('|').any(|word| word == text.joined(at)))
        };
        self.tails(text.at(start)).iter().filter(fits).map(move |tail| start + 1 + tail.len())
    }

    /// The index after the longest phrase that starts at `start`.
    pub fn starting(&self, text: &Text, start: usize) -> Option<usize> {
        self.ends(text, start).max()
    }

    /// The same, unless punctuation parts the phrase from the word before it.
    pub fn following(&self, text: &Text, start: usize) -> Option<usize> {
        self.starting(text, start).filter(|_| !text.joined(start).is_empty())
    }

    /// The start of the longest phrase that ends just before `end`.
    pub fn ending(&self, text: &Text, end: usize) -> Option<usize> {
        (end.saturating_sub(Self::LONGEST_PHRASE)..end)
            .find(|&start| self.ends(text, start).any(|found| found == end))
    }

    /// Whether a phrase runs straight into the word at `at`.
    pub fn leads(&self, text: &Text, at: usize) -> bool {
        !text.joined(at).is_empty() && self.ending(text, at).is_some()
    }

    /// Whether the word at `at` is part of a phrase.
    pub fn covers(&self, text: &Text, at: usize) -> bool {
        (at.saturating_sub(Self::LONGEST_PHRASE - 1)..=at)
            .any(|start| self.starting(text, start).is_some_and(|end| end > at))
    }

    /// Whether a phrase starts within `reach` words before `at`, in the same sentence.
    pub fn is_near_before(&self, text: &Text, at: usize, reach: usize) -> bool {
        text.lead(at, reach).any(|start| self.starting(text, start).is_some())
    }
}

/// Words with no meaning of their own here. Any of them may follow a bare price or time.
pub static GLUE: Class = Class::new(
    "a|an|the|this|that|these|those|my|your|our|their|his|her|me|you|us|them|him|it|there|here,
    i|we|they|he|she|is|are|am|was|were|be|been|can|could|will|would|may|might|shall|should,
    really|very|quite|completely|totally|all|fully|already|just|actually|still|currently|now,
    unfortunately|also|definitely|absolutely|pretty|wide|so|simply|even,
    less|lower|below|under|cheaper|more|higher|above|over|past|beyond,
    do|does|did|have|has|had|got|get|go|going|let|make|take|give|put|need|want|like|must|say,
    said|think|know|see|come|being|and|or|but|if|then|than|as|because|though|although|however,
    unless|since|while|when|what|which|who|how|where|why|whether|otherwise|of|to|in|on|at|for,
    with|from|by|about|around|up|down|out|off|into|until|till|before|after|per|each|plus|without,
    between|including|through|back|no|not|nope|nah|yes|yeah|yep|yup|okay|alright|right|sure|well,
    oh|please|thanks|thank|sorry|hi|hello|hey|bye|sir|madam|mate|man|huh|wow|cool|any|some|both,
    either|only|too|much|many|else|anything|something|nothing|maybe|perhaps|instead|anyway|again,
    ish|sharp|honestly|probably|possibly|works|work|sound|sounds|seems|suits|suit|cash|firm|obo,
    flat|tops|max|final|total|deal|today|tonight|tomorrow|available|free|left|fine|good|great,
    perfect|fair|best|lovely|includes|covers|gets|buys|feels|makes|takes",
);

pub static ABOUT: Class = Class::new("around|approx|approximately|roughly|circa, at about");

pub static OR_EARLIER: Class =
    Class::new("by|before|within, no|not later|more than, not|nothing after, at most, up to");

pub static OR_LATER: Class =
    Class::new("after, not|nothing before, no|not earlier|sooner|fewer than, at least");

pub static TRAILING_EARLIER: Class = Class::new(
    "or earlier|sooner|before|less|fewer, at latest|most, at the latest|most, max|maximum|tops",
);

pub static TRAILING_LATER: Class =
    Class::new("or later|after|more, onward|onwards, at earliest, at the earliest");

pub static CORRECTION: Class = Class::new(
    "sorry|wait|actually|rather|correction, i mean|meant, no wait, make that|it, scratch that,
    my mistake|bad, i beg your pardon, excuse me",
);

/// Introduces a reference.
pub static REFERENCE: Class = Class::new(
    "confirmation|reference|ref, confirmation|reference|ref number|code|id|num,
    booking|reservation|case|ticket|claim|order|cancellation number|no|num|id|code|reference|ref,
    tracking|authorization|authorisation|job|complaint|return|refund number|no|num|id|code|ref",
);

/// Makes a bare number near it a price.
pub static PRICE: Class = Class::new(
    "price|priced|prices|cost|costs|costing|charge|charges|fee|fare|rate|total|quote|quoted|pay,
    paying|budget|offer|offers|offering|asking|listed|refund|rent|premium|bill|target|salary,
    credit|estimate|spend|lowest|cheapest|highest|cash|firm|obo, comes|come|works to|out,
    as low|high as, yours for, sell|selling for, sell|selling it|them for",
);

/// Makes a bare number a price once prices are being discussed.
pub static ADJUSTMENT: Class = Class::new(
    "plus|surcharge|deposit|tax|taxes|excess|deductible|shipping|postage|fees|off|discount,
    reduction|saving|savings|knock|save|saves|cheaper, on top,
    for delivery|installation|setup|gas|parking|breakfast|insurance|labor|labour|parts|materials",
);

/// Makes a bare number a price unless a time is being arranged.
pub static CEILING: Class = Class::new(
    "max|maximum|limit|ceiling|cap|capped|tops|<|≤|under|below|within|afford, up to, at most,
    less|cheaper|lower|more|higher than, or less|under|below|cheaper",
);

/// Stands just before a figure that is put forward.
pub static PROPOSAL: Class = Class::new(
    "do|offer|give|go|take|accept|say|try|only|until|till|have|got|asking|prefer|need|want,
    how|what about, make|call it, give|offer|get|fit you, down|up to, is|are available|free,
    meet you|me at, looking|hoping|settle for, thinking|suggest|earliest|latest, will|would be",
);

/// Follows a figure that is being judged.
pub static VERDICT: Class = Class::new(
    "works|suits|sounds, is|would|will|does not, would|will|should|could work|do|suit|be,
    is fine|good|great|perfect|okay|taken|full|gone|booked|available|free|open|too, it is",
);

/// "From Monday to Friday" is no range after these.
pub static MOVING: Class = Class::new(
    "move|moved|moving|reschedule|rescheduled|rescheduling|rebook|rebooked|postpone|postponed,
    change|changed|changing|switch|switched|push|pushed|shift|shifted|bring",
);

/// A part of the day in these is no time.
pub static GREETING: Class = Class::new(
    "good|great|nice|lovely|wonderful|pleasant|fine morning|afternoon|evening|night|weekend,
    enjoy|of your|the morning|afternoon|evening|night|weekend",
);

/// Money in a currency that Ghost has no code for.
pub static COIN: Class = Class::new(
    "credits|kronor|kroner|krona|zloty|yuan|rmb|won|reais|ringgit|baht|naira|shillings|shekels,
    lira|forint",
);

/// After a number, these make it a measurement. So does any plural.
pub static MEASURE: Class = Class::new(
    "inch|inches|foot|feet|ft|cm|mm|meter|metre|square|sq|mile|km|mph|kg|lb|gb|tb|gig|watt|volt,
    amp|hp|cc|speed|gallon|litre|liter|percent|star|point|piece|bedroom|bed|bath|door|year|month,
    week|hour|minute|min|second|model|hundred|thousand",
);

/// Soon after a number, these make it a house number.
pub static STREET: Class = Class::new(
    "street|road|avenue|boulevard|lane|drive|gardens|court|square|place|terrace|way|st|rd|ave|blvd",
);

/// Before a number, these make it a label.
pub static LABELLER: Class = Class::new(
    "size|number|model|version|series|generation|gen|iphone|galaxy|windows|apartment|unit|suite,
    room|floor|gate|platform|route|highway|exit|extension|row|seat|page|level|aged|age|turned,
    flight|mileage|rating|rated|found|top|last|first",
);

pub static PEOPLE: Class = Class::new(
    "people|person|persons|guest|guests|passenger|passengers|adult|adults|seat|seats|ticket,
    tickets|traveler|travelers|traveller|travellers|pax|ppl|riders|child|children|kid|kids,
    players|attendees",
);
