//! Word lists in English, Spanish and German: lower case, with no accents or apostrophes.

use std::collections::HashSet;
use std::sync::OnceLock;

pub(super) struct Words {
    list: &'static str,
    set: OnceLock<HashSet<&'static str>>,
}

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self { list, set: OnceLock::new() }
    }

    pub fn has(&self, word: &str) -> bool {
        self.set.get_or_init(|| self.list.split_whitespace().collect()).contains(word)
    }
}

/// Whether a word is the small change of any call, and so not taken for a password.
pub(super) fn is_ordinary(word: &str) -> bool {
    [&PAUSES, &LEAD_INS, &GRAMMAR, &PREDICATES, &CALL_TALK, &SPELLING]
        .iter()
        .any(|list| list.has(word))
}

/// May come between digits without ending the figure.
pub(super) static PAUSES: Words = Words::new(
    "uh uhh um umm er erm ah eh hmm and then dash hyphen space slash stroke dot
     y luego guion barra und dann ah ahm strich",
);

/// May open an answer.
pub(super) static LEAD_INS: Words = Words::new(
    "ok okay yes yeah yep yup aye sure right alright so well now sorry please oh uh um er erm ah hmm
     mm mhm huh it 's its is was that thats the a an be should would will must might just still
     simply actually probably maybe perhaps either think believe guess called named spelled spelt
     try use says say said reads like course certainly definitely
     si vale bueno claro pues es era seria el la creo que llama llamaba se
     ja also gut genau ist war lautet das der die glaube heisst hiess",
);

/// With a lead-in or a pause, these leave a clause of digits no more than an answer.
pub(super) static ANSWERING: Words = Words::new(
    "i ive have got here there are were looks starts start starting begins ends with first second
     third fourth next last rest final lot bit part group set block four number numbers digits
     digit followed by again finally after thanks thank you no not mean correct go ahead on goes
     comes came through we did make to repeat confirm has shows my your of eight
     son numero despues gracias sigue sind nummer weiter danke bitte",
);

/// Words of grammar, which end a value.
pub(super) static GRAMMAR: Words = Words::new(
    "i im ive id ill me my mine you your youre youve youll youd yours he she him her his we weve
     were us our they them their theyre this these those there here what which who whose why how
     when where whats whatever and or but because cause if as than though although unless until
     while since not no nope nah never nor neither dont doesnt didnt cant cannot couldnt wont
     wouldnt shouldnt isnt wasnt arent havent hasnt itll itd thatll is was are am been being do
     does did has have had can could may shall will would should in on at to for from with without
     of off by about into over under up down out inside behind between before after via per it
     that so then please thanks thank all any some something anything nothing none only too very
     y o pero porque no nunca yo mi mis su tu usted lo le en de del con para por un una cual como
     und oder aber weil nicht nie nein kein keine ich mein meine sie ihr ihre wir du auf im mit
     von fur zu ein eine wie warum mir",
);

/// What people say of a password: "it is expired".
pub(super) static PREDICATES: Words = Words::new(
    "wrong right correct incorrect invalid valid expired expiring expires locked blocked disabled
     reset resets resetting changed change changing changes updated update set sent saved stored
     written printed shown listed required needed necessary optional mandatory missing lost gone
     forgotten forgot forget stolen hacked compromised leaked exposed weak strong secure safe
     unsafe private personal confidential sensitive case long longer short simple easy hard
     different same similar old older new temporary permanent default usual usually normal normally
     working works work worked failing failed fails broken rejected refused accepted recognised
     recognized verified confirmed matched matches match matching fine good great perfect lovely
     brilliant excellent wonderful bad better best enough ready done due pending active unchanged
     blank empty unknown unique important useless rubbish case coming going getting giving telling
     sharing saying asking looking trying thinking checking waiting showing playing using supposed
     meant used already also always again anyway really quite pretty rather even ever currently
     apparently obviously exactly absolutely totally completely entirely honestly unfortunately
     secret unavailable available protected online somewhere nowhere hang wait back one
     incorrecta incorrecto correcta correcto caducada bloqueada nueva misma
     falsch richtig abgelaufen gesperrt neu vergessen",
);

/// What people say while they look for a password, or refuse it.
static CALL_TALK: Words = Words::new(
    "third fourth fifth sixth seventh eighth ninth
     afraid wrote noted jotted cancel refund close stop skip move
     hold let lets see look check find found remember recall know knew idea clue
     sec second seconds moment minute minutes bear take time go ahead give tell share read repeat
     need want get got keep keeps kept put type enter send ask help mean understand hear heard
     speak spell come came make made call calling back later today tomorrow yesterday first last
     next other another one ones thing things whole full part both each every more less most least
     many much lot bit few problem problems issue issues trouble error question questions answer
     worries worry rush hurry way chance pardon excuse hello hi hey bye goodbye cheers ta sir madam
     maam mate dear gosh god goodness blimey ugh oops ooh wow ha seriously scam comfortable
     somewhere anywhere nowhere manager link email text message page screen field box prompt policy
     protected protection rules requirements strength generator length recovery hint account online phone app website login username security
     characters character letters digits digit number numbers word words name yourself myself anyone
     anybody nobody someone stays remains gonna wanna kind sort
     momento espere recuerdo acuerdo gracias perdon hola weiss danke bitte warten leider hallo
     sekunde augenblick",
);

/// Said around the letters of a word that is being spelled.
pub(super) static SPELLING: Words = Words::new(
    "capital capitals caps uppercase lowercase upper lower case small big letter number mark sign
     symbol point followed mayuscula minuscula gross grosses klein kleines",
);

pub(super) static SYMBOLS: Words = Words::new(
    "exclamation underscore hash hashtag asterisk star ampersand dollar percent dot dash hyphen
     arroba ausrufezeichen unterstrich",
);

/// Each stands for its first letter.
pub(super) static ALPHABET: Words = Words::new(
    "alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet juliett kilo lima mike
     november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu zed",
);

/// Joins a label to its value.
pub(super) static COPULAS: Words =
    Words::new("is 's its was are be says reads remains es era son seria ist war lautet");

/// Makes a short figure in its clause a price.
pub(super) static PRICING: Words = Words::new(
    "fee total cost costs price rate balance deposit each per night month year monthly charge
     charged most max maximum budget owe bill refund premium excess rent altogether precio cuesta importe preis kostet betrag",
);

/// Makes the figure before it a quantity.
pub(super) static UNITS: Words = Words::new(
    "dollar dollars buck bucks pound pounds quid euro euros cent cents pence rupees pesos dolares
     percent digit digits character characters letters words people second seconds sec moment minute
     minutes hour hours day days week weeks month months year years night nights times attempts
     tries miles points oclock am pm digitos minutos dias personas stellen ziffern minuten tage uhr",
);

pub(super) static STREETS: Words = Words::new(
    "street st road rd avenue ave lane drive boulevard blvd court crescent terrace highway parkway",
);

pub(super) static MONTHS: Words = Words::new(
    "january february march april may june july august september october november december
     jan feb apr aug sep sept oct nov dec
     enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
     januar februar marz mai juni juli oktober dezember",
);
