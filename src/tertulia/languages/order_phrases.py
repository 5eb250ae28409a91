"""The wording of orders, in English and Chinese, as patterns over folded text."""

from typing import Any

POLITE = (
    r"(?:(?:ok|okay|please|pls|now|just|and|but|so|then|guys|hey|ugh|wow|maybe|a bit|a little|much"
    r"|actually|way|even|let's|(?:can|could|would) (?:you|we)(?: all| guys)?|@\S+"
    r"|i(?: want| need|'d like| would like)(?: you)? to) ){0,6}"
)
POLITE_ZH = (
    r"(?:[请請能再那就]|麻烦|你[们們]?|大家|能不能|可不可以|可以"
    r"|[给給帮幫]我|我想|我希望|以后){0,5}"
)

_ALONE = r"(?: (?:please|pls|thanks|now|next time|from now on|this time))*(?=$|[.!?,;\n—。])"
_ANSWERS = r"(?:your |the )?(?:answers?|replies|reply|responses?)"
_IT = rf"(?:it|this|that|them|things|{_ANSWERS})"
_RATHER = r"(?:a (?:bit|little|lot) |more |much |very |even |way |far )*"
_DOCUMENT = (
    r"(?:an? )?(?:\S+ )?"
    r"(?:doc|document|memo|one-pager|report|checklist|table|spec|email|file|write-?up|outline)\b"
)
_SUM_UP = r"(?:sum (?:it |this |that )?(?:all )?up|summari[sz]e|recap|give (?:me|us) a summary)\b"
_THE_TALK = (
    r"(?:it|this|that|all|everything|things|of|so far|for (?:me|us)|please|where we(?: are|'re at)"
    r"|(?:the|this|our) (?:talk|chat|conversation|discussion|options|main points)"
    r"|what(?:'s| has| we| you|) (?:been |'ve )?(?:said|discussed|decided))"
)
_SAYING = r"(?:回答|回复|[说說讲講写寫])?得?"
_A_BIT = r"一?[点點些]"

# Field, value, English and Chinese. For each field, the first row that matches wins.
Row = tuple[str, Any, str, str]

ORDERS: tuple[Row, ...] = (
    (
        "length",
        "usual",
        r"(?:back to |use )?(?:the )?(?:normal|usual|regular) length|no need to be (?:brief|short)",
        r"(?:恢复)?正常[长長]度|不用那么短",
    ),
    (
        "length",
        "shorter",
        rf"(?:shorter|briefer)(?: {_ANSWERS})?{_ALONE}|(?:less|fewer) (?:words|text|detail)"
        rf"|(?:be|keep {_IT}|say {_IT}|make {_ANSWERS}) {_RATHER}(?:short|brief|concise)"
        rf"|make (?:it|that) {_RATHER}shorter{_ALONE}|shorten (?:it|that){_ALONE}"
        rf"|(?:your \w+ (?:is|are|was|were)|you're(?: being)?) {_RATHER}too (?:long|wordy|verbose)"
        r"|get to the point|stop rambling"
        rf"|(?:shorter|short|brief) {_ANSWERS}{_ALONE}|condense (?:it|that)|cut (?:it|that) down"
        r"|(?:don't|no need to) go (?:deep|into (?:so much )?detail)",
        rf"(?:回答|回复|[说說写寫]得)也?太[长長啰囉]|{_SAYING}再?[简簡]?短{_A_BIT}"
        rf"|{_SAYING}[简簡][短洁潔](?:{_A_BIT}|回答)|长话短说|[说說]重[点點]|少[说說][点两]|别[啰罗]嗦"
        r"|不[用要](?:太|那么)?(?:详细|展开|深入)",
    ),
    (
        "length",
        "briefly",
        rf"(?:briefly|in brief|in short|quickly|(?:give me (?:the |a ))?tl;? ?dr){_ALONE}"
        r"|briefly (?:explain|tell|describe)"
        r"|(?:give me the |can i (?:get|have) the |what's the |the )?"
        r"(?:short (?:version|answer)|gist\W*$)",
        r"[简簡][单單](?:[说說讲講]|解释|介绍)",
    ),
    (
        "length",
        "deeper",
        rf"(?:go|dig|dive) {_RATHER}(?:deeper|in[ -]depth|into (?:more )?(?:detail|depth))"
        rf"|(?:go deep|deeper|more details?|more depth){_ALONE}|(?:give me|do) "
        r"(?:a |the )?deep.dive"
        r"|(?:explain|tell me|walk me through|describe|analy[sz]e|break)\b.{0,80} "
        r"in (?:more |much more |great |full )?(?:detail|depth)"
        r"|(?:give me|i want|i need) (?:an? |the )?(?:more detail"
        r"|(?:full|long|detailed|thorough|in-depth) "
        r"(?:version|answer|analysis|explanation|breakdown))",
        rf"{_SAYING}再?(?:深入|[详詳][细細])(?:{_A_BIT}|地?[讲講说說聊谈分解展])"
        r"|展[开開](?:[讲講说說]|一下)|[细細][说說]",
    ),
    (
        "length",
        "longer",
        rf"(?:go )?longer(?: {_ANSWERS})?{_ALONE}|elaborate\b|expand on|say more|tell me more",
        rf"回答太短|多[说說讲講]{_A_BIT}|{_SAYING}再?[长長]{_A_BIT}",
    ),
    (
        "artifact",
        True,
        r"(?:make|turn|put|write) (?:it|this|that|all (?:of )?(?:this|that))(?: all)? (?:up )?"
        rf"(?:(?:into|in|as) |(?=an? )){_DOCUMENT}|write (?:it|this|that) (?:all )?up\b",
        r"(?:把.{1,10})?(?:整理|写|寫|做|总结|汇总)成.{0,6}"
        r"(?:文档|文檔|文件|报告|報告|表格|清单|方案|邮件|备忘录)",
    ),
    (
        "comfort",
        False,
        r"(?:stop|quit|(?:you )?(?:don't|do not)(?: need to| have to)?|no more|enough|no need to"
        r"|i don't (?:want|need)) (?:comfort|coddl|reassur|sympath|sugar-? ?coat)|no sugar",
        r"(?:别|別|不要|不用|少)再?(?:安慰|哄)",
    ),
    (
        "comfort",
        True,
        rf"go eas(?:y|ier)(?: on me|{_ALONE})|be {_RATHER}(?:gentle|kind|nice|supportive)"
        rf"|(?:ease up|back off){_ALONE}"
        r"|stop (?:grilling|attacking|critici[sz]ing|pushing) (?:me|us)"
        r"|(?:that's|that was|you're(?: being)?) too harsh|i (?:just )?need (?:some )?support",
        rf"[温溫](?:柔|和){_A_BIT}|(?:别|別|不要)再?(?:[骂罵]|怼|打[击擊]|批[评評])我|手下留情",
    ),
    (
        "challenge",
        4,
        r"(?:stop|quit|don't|do not|no need to) (?:be(?:ing)? (?:so )?(?:nice|polite|gentle)"
        r"|flatter|agreeing with me|hold(?:ing)? back|go easy)|(?:grill|challenge|roast) (?:me|us)"
        rf"|be {_RATHER}(?:brutal|blunt|harsh|ruthless)|(?:tell me|give it to me) straight"
        rf"|push back(?: on me| harder|{_ALONE})",
        rf"(?:别|別|不要|不用)再?(?:留情|[顺順]着我|[夸誇]我)|{_SAYING}(?:狠|犀利){_A_BIT}",
    ),
    (
        "altitude",
        "plain",
        r"eli5|(?:.{0,80} )?(?:like i'm (?:five|5|a \w+)"
        r"|in (?:plain|simple|layman'?s) (?:english|words|terms))"
        rf"|(?:no|less|drop the|without(?: the)?) jargon|simpler{_ALONE}|(?:that's )?too technical"
        r"|i'm (?:a (?:total |complete )?beginner|not technical)",
        r"[说說]人[话話]|用?大白[话話]|[说說讲講用]?得?通俗|我是小白|太[专專][业業]了",
    ),
    (
        "altitude",
        "expert",
        rf"(?:be|get) {_RATHER}technical|more technical{_ALONE}|(?:skip|i know) the basics"
        r"|don't dumb|(?:i'm|i am|assume i'm|treat me (?:like|as)) an expert",
        rf"{_SAYING}[专專][业業]{_A_BIT}|不用[讲講]基[础礎]|我是内行",
    ),
    (
        "closure",
        "recap",
        rf"{_SUM_UP}(?: {_THE_TALK}){{0,4}}(?: in [^.!?,;]{{1,30}})?[.!? ]*$",
        r"[总總][结結]一?下(?:我们|刚才|目前|到现在|[的吧]|讨论|聊|内容|情况)*[。.!? ]*$",
    ),
    (
        "closure",
        "synthesise",
        rf"{_SUM_UP}|wrap (?:it |this )?up|(?:what's |what is |give me )?(?:the |your |a )?"
        r"(?:bottom line|takeaway|(?:final )?verdict|final answer)"
        r"|(?:just )?pick one|where does (?:this|that) leave",
        r"[总總][结結]一?下(?![来來])|[给給]?[个個][结結][论論]|(?:所以)?[结結][论論]是"
        r"|(?:所以)?到底[选選]哪",
    ),
    (
        "closure",
        "diverge",
        r"what else|(?:any |give me )?(?:more|other) (?:ideas|options|angles)|think wider",
        r"[还還]有(?:什么|什麼|别的|其他)(?:想法|思路|办法|角度|选择)|发散一下",
    ),
)

# Orders only when they are nearly all that the message says.
_THAT_IS = r"(?:(?:that|this|it)(?:'s| is| was) )?"
REMARKS: tuple[Row, ...] = (
    (
        "length",
        "shorter",
        rf"{_THAT_IS}{_RATHER}too (?:long|wordy|verbose|much text)(?: didn't read|{_ALONE})",
        r"(?:[这這]也?|[还還]是)?(?:太|有[点點])(?:[长長]|[啰囉罗][嗦唆])",
    ),
    ("length", "longer", rf"{_THAT_IS}too (?:short|brief){_ALONE}", r"太短了"),
)

NUMBERS = {
    name: number
    for names in (
        "one two three four five six seven eight nine ten",
        "一 两 三 四 五 六 七 八 九 十",
    )
    for number, name in enumerate(names.split(), 1)
} | {"a": 1, "a single": 1}
_COUNT = rf"(?:\w+ ?(?:-|to|or) ?)?(\d\d?|{'|'.join(NUMBERS)})"
SENTENCES = (
    r"(?:explain|answer|reply|tell|say|sum|describe|put|keep)\b[^.!?]{0,80} (?:in|to) "
    rf"(?:just |about |at most )?{_COUNT} (?:sentences?|lines?|word)\b"
    rf"|(?:in |give me |at most )?{_COUNT} sentences?(?: max| only| or less)?(?::|{_ALONE})"
    rf"|in {_COUNT} (?:lines?|word)(?: each)?(?::|{_ALONE})",
    r"用?(\d\d?|[一两三四五六七八九十])句[话話]",
)

# The same in Spanish, French, German, Portuguese, Japanese and Korean.
NUMBERS_ELSEWHERE = {
    name: number
    for number, names in enumerate(
        (
            "una une einem uma 一 ひと 한",
            "dos deux zwei duas 二 두",
            "tres trois drei três 三 세",
            "cuatro quatre vier quatro 四 네",
            "cinco cinq fünf 五 다섯",
        ),
        1,
    )
    for name in names.split()
}
_NUMBER = rf"(\d\d?|{'|'.join(NUMBERS_ELSEWHERE)})"
SENTENCES_ELSEWHERE = (
    rf"\b(?:en|em|in|máximo|maximal|höchstens) {_NUMBER} (?:sola |seule |só |única |einzigen )?"
    rf"(?:frases?|oraci[oó]n(?:es)?|phrases?|satz|sätzen?)\b|{_NUMBER}文(?:以内)?で"
    rf"|{_NUMBER} ?문장(?:으로| ?이내)"
)
_TONGUES = (
    r"(?:english|french|spanish|german|italian|portuguese|dutch|polish|russian|ukrainian|turkish"
    r"|arabic|hebrew|hindi|chinese|mandarin|japanese|korean|vietnamese|swedish|greek)\b"
)
_TONGUES_ZH = r"(?:[中英日法德俄韩韓][文语語]|西班牙[文语語]|[简簡繁][体體])"
_ANSWER = r"(?:answer|reply|respond|speak|talk|write back|continue|carry on)"
_NO_MORE = (
    r"(?:no(?: more)?|(?:stop|quit) (?:using|making|with the)|enough(?: with)?(?: the)?"
    r"|(?:don't|do not|never) (?:use|make|give me)(?: any)?) "
)
_DO_WITHOUT = rf"(?:{_NO_MORE}|(?:stop|quit|drop|cut|skip|lose)(?: the)? )"
_JOKES = r"(?:jokes|joking|quips|humou?r|puns|banter|sarcasm)\b"
_ROLE_PLAY = r"role[- ]?play(?:ing)?"
_EACH_TIME = (
    r"(?:from (?:now|here) on|going forward|in future|(?:each|every) (?:turn|reply|answer|response)"
    r"|whenever you \w+[^,.]{0,40}"
    r"|(?:throughout|for the rest of) (?:this|the|our) (?:chat|talk|conversation))"
)
_IMPERATIVE = rf"(?:{_ANSWER}|write|use|give|start|end|include|call|show|ask|keep|put|be|stay)\b"
_STARTS_A_STATEMENT = r"(?:i|we|my|our|the|it|he|she|they|there|this|that|you'll|\w+ing)\b"

# Subject, then English and Chinese. The first row that matches a sentence makes it stand.
INSTRUCTIONS: tuple[tuple[Any, str, str], ...] = (
    (
        "character",
        rf"(?:stay|remain|keep|answer|reply|get back) in character|{_ROLE_PLAY} (?:as|with|a|the)\b"
        r"|pretend (?:to be|(?:that )?you're|you are)|you(?:'ll| will)? (?:play|be playing) "
        r"|(?:play|run|act out) (?:out )?(?:a|the|this) scene|play .{1,60}\bi'll (?:be|play)\b",
        r"保持角色|(?:不要|别|別)出[戏戲]|(?:(?<=[你请請])|[来來])扮演|(?:我们)?[来來]玩?角色扮演",
    ),
    (
        "language",
        rf"(?:always |only )?(?:{_ANSWER}|use)(?: me| to me| with me)?(?: only)? (?:in )?{_TONGUES}"
        rf"{_ALONE}|(?:always|only) (?:{_ANSWER} |write |use )?(?:in )?{_TONGUES}"
        rf"|(?:in )?{_TONGUES} (?:only|from now on)|switch to {_TONGUES}{_ALONE}",
        rf"(?:都|一直|只)?用{_TONGUES_ZH}(?:回答|回复|回覆|[说說聊])(?:我|[话話]|吧|\W|$)",
    ),
    ("jokes", rf"{_DO_WITHOUT}{_JOKES}", r"(?:不要|别|別|少)再?[开開]玩笑|[严嚴][肃肅]一?[点點]"),
    (
        "other",
        rf"(?:{_DO_WITHOUT}(?:emojis?|bullet points|markdown|swearing|caveats|disclaimers)\b"
        rf"|{_NO_MORE}(?:bullets|lists|tables|headings|analogies|metaphors|spoilers){_ALONE})"
        rf"|call me \w+(?: please)?[.!]?$|{_EACH_TIME},? (?!{_STARTS_A_STATEMENT})\w"
        rf"|(?:{_IMPERATIVE}|an? (?:full |whole )?paragraph|one \w+).{{0,80}} {_EACH_TIME}"
        rf"|(?:always|never) (?:{_ANSWER} (?:in|with|as)|(?:give|show|tell|ask|call) me"
        r"|(?:start|end) with)\b",
        r"(?:[从從][现現]在[起开開]始?|今[后後]|每次|每[轮輪]),?都?(?:回答|回复|用|[给給]|先|叫我)"
        r"|(?:不要|别|別)用(?:表情|列表|表格)",
    ),
)
# Any other question gives no instruction.
POLITE_QUESTION = r"\b(?:can|could|would|will) (?:you|we)\b|能不?能|可以|好[吗嗎]"
# The subject that each withdraws. With None it is the latest instruction, whatever that was.
WITHDRAWALS: tuple[tuple[Any, str, str], ...] = (
    (
        "character",
        r"(?:break|drop|out of|stop|end|exit|leave|step out of|pause) (?:the |this )?"
        rf"(?:character|scene|{_ROLE_PLAY}|pretending)\b",
        r"退出角色|(?:不用|别|別)演了|停止扮演",
    ),
    (
        "jokes",
        r"(?:you can|you may|feel free to) (?:joke|be funny)|jokes are (?:fine|ok|back|allowed)",
        r"可以[开開]玩笑",
    ),
    (
        "language",
        rf"(?:in )?{_TONGUES}(?: again| is fine| please| now)|(?:go |switch )?back to {_TONGUES}"
        rf"|(?:no more|enough|stop the) {_TONGUES}",
        rf"[换換改]回{_TONGUES_ZH}",
    ),
    (
        None,
        r"(?:forget|drop|cancel|ignore|never mind) (?:that|my|the)(?: last)? (?:rule|instruction)"
        rf"|(?:go )?back to normal{_ALONE}",
        r"取消.{0,4}(?:要求|[规規][则則])|恢复正常$",
    ),
)
# A message with one of these may give an instruction in some other wording.
MAY_INSTRUCT = (
    rf"{_EACH_TIME}|\b(?:in character|{_ROLE_PLAY}|{_JOKES}|your (?:answers|replies|tone))"
    r"|(?:^|[.!,] |please )(?:always|never|stop|no more)\b"
    r"|\b(?:toujours|désormais|dorénavant|siempre|a partir de a[hg]ora|de ahora en adelante"
    r"|immer|ab (?:jetzt|sofort)|sempre)\b|以[后後]都|今後|これから|앞으로|항상"
)
# With one of these it may withdraw one.
MAY_WITHDRAW = rf"\b(?:{_TONGUES}|again|any ?more|back to|normal|scene|character|forget|enough)\b"
