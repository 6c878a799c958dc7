"""Words that show whether a clause replaces what was said, adds to it, or only supposes."""

import re

REPLACING = re.compile(
    r"\b(?:instead|(?:switch|swap)\w*|(?:chang|replac)(?:e|ed|ing)|tak(?:es|ing) over|is now"
    r"|are now|after all|second thoughts?)\b|[改换]|接手|以后|还是.+吧",
    re.IGNORECASE,
)
CHANGING = re.compile(
    rf"{REPLACING.pattern}|\b(?:now|actually|sorry|oops|typo|mistake|wrong|meant|turn(?:s|ed) out"
    r"|(?:up|down|back|forward) to|c[oa]me back"
    r"|(?:mov|updat|revis|rais|reduc|increas|postpon|reschedul)\w+"
    r"|(?:push|shift|slip|trim|delay|lower|extend|bump|drop|cut)\w*"
    r"|make (?:it|that|do)|let's|only|new"
    r"|ha(?:s|ve) to|no longer|any ?more|rather|in the end|final\w*)\b"
    r"|[挪调推提延涨降压加减增缩升砍宽变][到至成为迟前后整期限]|放宽|只[能好有剩]|[得还]是|现在"
    r"|最[后终新]|其实|[错新]|不对|算了|临时|重新|下来|吧$|按.*来",
    re.IGNORECASE,
)
ADDING = re.compile(
    r"\b(?:also|too(?! \w)|as well|another|other|second(?! thought)|extra|plus|return|additional"
    r"|of (?:them|those|these|which)|still|stays|remains|unchanged|used to|last (?:year|time))\b"
    r"|另|也|还[有要得]|再[加来订买]|其中|第二|[回返]程|不变|照旧|仍|去年|上次|以前",
    re.IGNORECASE,
)
UNSAID = re.compile(
    r"^(?!\W*(?:(?:could|can|shall) (?!you tell)|(?:how|what) about|能不能|可不可以|能否))"
    r".*[?吗呢]\W*$|^\W*(?:what )?(?:if|suppose|imagine)\b|如果|假如|假设|要是",
    re.IGNORECASE,
)
DROPPED = re.compile(
    r"\b(?:instead of|rather than|in place of|no longer|gone off|given up(?: on)?|scrap|ditch) (.+)"
    r"|^(?:please )?(?:cancel|forget) (.+)"
    r"|\b(?:switch|chang|mov|swapp?|go|gone|went)\w* (?:\w+ ){0,3}from (.+?) to "
    r"|\b(?:swap|replace) (.+?) (?:for|with) |\b(?:don't|doesn't|not) (.+) any ?more"
    r"|(?:^|(?<=\S) )(?-i:not) (?=[^,]{1,30}$)(?P<contrast>.+)|^(?:it's )?not (.+)"
    r"|不是(.+?)(?:而?是|$)|从(.+?)[改换]|不再(.+)|不[要用去住选找坐订](.+)了|嫌(.+?)[太不]"
    r"|(.+?)就?(?:没必要|不要了|算了|不考虑)",
    re.IGNORECASE,
)
FAILED = re.compile(
    r"(.+?)(?: (?:is|are|was|has|have|been|now|just))* (?:full|fully booked"
    r"|double-booked|sold out|closed|cancell?ed|left|quit|clash(?:es)?|turned out"
    r"|unavailable|fell through|(?:pulled|dropped) out|(?:can't|won't|doesn't) (?:make|work|do))\b"
    r"|(.+?)(?:满了|没[房位货票]|关门|停[业产]|不行|来不了|去不了|离职|取消|黄了)",
    re.IGNORECASE,
)
# In "the rent is 900" the figure is a value. In "check order 900" it is a name.
STATING = re.compile(
    r"(?:\b(?:is|are|be|costs?|weighs?|starts?|ends?|closes|opens|leaves|arrives|comes to)"
    r"(?: due)?(?: on| at| about| around)? |[是为到成号] ?|定在)$",
    re.IGNORECASE,
)
LEAVING = re.compile(r"(?:\b(?:not|from|instead of|than)(?: \w+)? |不是|从)$", re.IGNORECASE)
REQUIRING = re.compile(r"\b(?:needs?|must|ha(?:s|ve) to|never|don't)\b|必须|需要|要有|一定|[不别]")
