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

    /// Whether a phrase starts within `reach` words either side of `at`.
    pub fn is_near(&self, text: &Text, at: usize, reach: usize) -> bool {
        (at.saturating_sub(reach)..at + reach).any(|start| self.starting(text, start).is_some())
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

pub static CORRECTION: Class = Class::new(
    "sorry|wait|actually|rather|correction, i mean|meant, no wait, make that|it, scratch that,
    my mistake|bad, i beg your pardon, beg your pardon, excuse me, no|oops|apologies|pardon,
    i misread|misspoke, i read that wrong, i tell a lie, tell a lie, hang on, should be|say",
);

/// Introduces a reference.
pub static REFERENCE: Class = Class::new(
    "confirmation|reference|references|ref|conf|pnr|rma|locator|booking|reservation|case|ticket|claim|order,
    cancellation|tracking|authorization|authorisation|auth|approval|job|complaint|receipt,
    incident|docket|consignment,
    return|refund|request|transaction|repair|dispute|report|fault number|no|num|id|code",
);

/// Makes "the code is" a reference.
pub static BOOKED: Class = Class::new("booked|reserved|confirmed|cancelled|canceled|ordered");

/// Introduces a code that is no reference.
pub static IDENTIFIER: Class = Class::new(
    "number|code|id|extension|ext|postcode|zip|pin|account|acct|policy|rx|serial|plate|reg|digits,
    registration|reading|invoice, ending|ends, last four",
);

/// Stands between a code and what introduces it.
pub static BEFORE_CODE: Class = Class::new(
    "is|it|that|be|will|would|was|number|no|num|id|code|reference|ref|for|you|your|the|this|of|in,
    today|here|now|so|okay|right|well|then|with|as|follows|reads|going|to|just|ready|yes|yeah|sure,
    please, one moment|second|sec, let me see, booking|order|call|claim|case|visit|records|which",
);

/// Makes a bare number near it a price.
pub static PRICE: Class = Class::new(
    "price|priced|prices|cost|costs|costing|charge|charges|fee|fare|rate|total|quote|quoted|pay,
    paying|budget|offer|offers|offering|asking|listed|refund|rent|premium|bill|target|salary,
    credit|estimate|spend|lowest|cheapest|highest|cash|firm|obo, comes|come|works to|out,
    owe|owes|owed|owing|paid|charged|billed|refunded|refunding|credited|balance|deposit|fees,
    payment|copay|deductible|excess|discount|worth|valued|penalty|dues|amount|subtotal|spent,
    renewal|waive|waived|surcharge|tariff|fares|rates, out the door, all in, plus tax|vat|gst,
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
    "kronor|kroner|krona|krone|ringgit|baht|shillings|shekels|lira|forint|riyals|dinars|taka,
    cedis",
);

/// After a number, these make it a measurement. So does any plural.
pub static MEASURE: Class = Class::new(
    "inch|inches|foot|feet|ft|cm|mm|meter|metre|square|sq|mile|km|mph|kg|lb|gb|tb|gig|watt|volt,
    amp|hp|cc|speed|gallon|litre|liter|percent|star|point|piece|bedroom|bed|bath|door|year|month,
    day|night|week|hour|minute|min|second|model|hundred|thousand|degree|mg|ml|milligram|kilo|kwh|mbps|meg|digit|%,
    ounce|oz|ton|tonne|pack|cubic",
);

/// Soon after a number, these make it a house number.
pub static STREET: Class = Class::new(
    "street|road|avenue|boulevard|lane|drive|gardens|court|square|place|terrace|way|st|rd|ave|blvd,
    close|crescent|parade|highway|parkway|circle|grove|mews|marg|nagar",
);

/// Before a number, these make it a label.
pub static LABELLER: Class = Class::new(
    "size|number|model|version|series|generation|gen|iphone|galaxy|windows|apartment|unit|suite,
    room|floor|gate|platform|route|highway|exit|extension|row|seat|page|level|aged|age|turned,
    flight|mileage|rating|rated|found|top|last|first|flat|apt|box|bay|terminal|press|option|dial,
    day|night|badge|plot|clause|section|line|lot|bus|ward|grade|tier|channel|step|form|junction|sector|turning|chapter",
);

pub static PEOPLE: Class = Class::new(
    "people|person|persons|guest|guests|passenger|passengers|adult|adults|seat|seats|ticket,
    tickets|traveler|travelers|traveller|travellers|pax|ppl|riders|child|children|kid|kids,
    players|attendees",
);

/// A unit of time.
pub static PERIOD: Class = Class::new(
    "minute|minutes|mins|hour|day|days|night|nights|week|weeks|month|months|year|years,
    business|working",
);

pub static DAY_PART: Class = Class::new("morning|afternoon|evening|night|lunchtime|noon|arvo");

/// After "the first", these make it no date.
pub static RANKED: Class = Class::new(
    "one|of|time|floor|thing|place|day|week|month|year|payment|bill|call|attempt,
    birthday|anniversary|grade|visit|few|two|three|couple|class|option|letter|person|edition",
);

/// Stands just before a day gone by.
pub static BACK_THEN: Class = Class::new("since|last, since the, way back in|on, from back in");

/// Puts a date in the past.
pub static PAST: Class =
    Class::new("was|were|did|had|since|last|paid|sent|came|went|got|called|ordered|charged|back");

/// Makes "in six years" a time gone by.
pub static LOOKING_BACK: Class = Class::new(
    "first|twice|times|third|second|never|charged|hit, have|has not, not been|had|heard|seen|used",
);

/// "Overnight" beside these is no deadline.
pub static STAY: Class = Class::new(
    "stay|stays|staying|parking|park|parked|flight|bag|guest|guests|leave|left|keep|kept|shift",
);

/// Makes "a week" a length of time rather than a rate.
pub static LASTING: Class = Class::new(
    "for|take|takes|allow|about|around|within|least|than|wait|lasts|need|be|another|under|over,
    up to, give it|us|them|me",
);

/// Makes "ten to six" a window.
pub static HOURS: Class =
    Class::new("open|opens|hours|window|anytime|sometime|from|shift|daily, any|some time");

pub static OPENING: Class = Class::new("open|hours");

/// Anywhere near a bare number, these make a price likelier.
pub static MONEY_TALK: Class = Class::new(
    "$|£|€|₹|dollars|pounds|euros|rupees|bucks|quid|money|card|cheque|tax|vat|gst|labour|labor,
    parts|cheaper|expensive|afford|monthly|fare|due|plan|off|voucher|invoice",
);

/// Things that cost hundreds, so that "thirteen fifty" is not 13.50.
pub static COSTLY: Class = Class::new(
    "rent|mortgage|lease|salary|deposit|apartment|flat|move|transmission|engine|roof|boiler,
    furnace|crown|laptop|sofa|deductible|tuition",
);

/// Follows a price to say what it covers.
pub static INCLUSION: Class = Class::new(
    "extra|fitted|installed|delivered|inclusive|included|upfront|cashback|delivery|drive|new,
    last|next|negotiable|coming|comes|goes",
);

/// Makes a number near it a score or a measurement.
pub static RATING: Class = Class::new(
    "rating|rated|score|scored|test|temperature|fever|weighs|weight|mileage|odometer|born|aged",
);

/// These end in "s", and count nothing.
pub static NO_PLURAL: Class = Class::new(
    "cheers|weekdays|weekends|weeknights|always|starts|comes|goes|belongs|needs|stays|looks|means,
    leaves|brings|puts|runs|stands|saves|costs|ticks|tops|onwards|afterwards",
);

/// "For two" after these counts people.
pub static SHARED: Class =
    Class::new("dinner|lunch|brunch|breakfast|tea|meal|ride|tickets|room|tour|seats");

pub static PAYMENTS: Class = Class::new(
    "payments|instalments|installments|repayments|charges|fees|emis|debits|lots|visits,
    sessions|treatments",
);
