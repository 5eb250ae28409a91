"""The words round a council's record."""

from tertulia.text.language import Language

# English, then Chinese.
_WORDING = {
    "council": ("Council", "评议会"),
    "verdict": ("Verdict", "裁决"),
    "no_verdict": ("There is no verdict.", "没有裁决。"),
    "rule": ("The rule, fixed before the first proposal", "计分规则（在第一份方案之前已确定）"),
    "rule_text": (
        "A critic's score is {}, and a proposal's is the mean over its critics. "
        "Self-scores and self-backing are shown, and never counted. The quorum is {}.",
        "每位评审的分数为 {}，方案得分取各评审的平均值。自评和自荐只显示、不计入。法定人数为 {}。",
    ),
    "proposals": ("Proposals", "方案"),
    "hypothesis": ("Hypothesis", "判断"),
    "change": ("Change", "做法"),
    "effect": ("Expected effect", "预期效果"),
    "risk": ("Risk", "风险"),
    "winner": ("Chosen", "当选"),
    "waiting": ("No proposal yet.", "尚未交出方案。"),
    "scores": ("Scores", "评分"),
    "critic": ("Critic", "评审"),
    "saw": ("saw {}", "阅读顺序 {}"),
    "own": ("own, not counted", "自评，不计入"),
    "backed": ("backs it", "支持"),
    "mean": ("Mean", "平均"),
    "critiques": ("Critiques of {}", "对 {} 的评语"),
    "ranking": ("Ranking", "排名"),
    "critics": ("critics: {}", "评审 {} 人"),
    "backers": ("backers: {}", "支持 {} 人"),
    "dissent": ("Dissent", "异议"),
    "backs": ("{} backs {}.", "{}支持 {}。"),
    "backs_own": ("{} backs their own, {}, which is not counted.", "{}支持自己的 {}，不计入。"),
    "revised": ("Revised by {}", "{}的修订"),
    "stood_in": ("Revised by {}, standing in for its author", "{}代替作者修订"),
    "accepted": ("Accepted", "采纳"),
    "rejected": ("Rejected", "未采纳"),
    "implemented": ("Implemented by {}", "{}的实施稿"),
    "approved": ("Approved by {}", "{}审查通过"),
    "not_approved": ("Not approved by {}", "{}审查未通过"),
    "outputs": ("Each output, as given", "各次原始输出"),
    "used": ("{} tokens in, {} out, {} s", "输入 {} 词元，输出 {} 词元，{} 秒"),
    "refused": ("Not accepted, as {}.", "未被接受：{}。"),
    "replay": ("Replay", "回放"),
    "pause": ("Pause", "暂停"),
    "step": ("Step", "步骤"),
    "proposal": ("proposal", "方案"),
    "ballot": ("ballot", "选票"),
    "revision": ("revision", "修订"),
    "implementation": ("implementation", "实施"),
    "review": ("review", "审查"),
}


def wording(language: Language) -> dict[str, str]:
    return {key: pair[language is Language.CHINESE] for key, pair in _WORDING.items()}
