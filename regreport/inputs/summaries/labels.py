"""What people call a row that sums up others, as patterns."""

_SUMS = (
    r"(grand |sub-? ?)?totale?s?|sum|(zwischen|gesamt)?summe|(ins)?gesamt|(gesamt)?ergebnis|totaal"
    r"|합계|총계|소계|合計|合计|総計|итого"
)
_MEANS = r"mean|average|avg|overall|all|mittelwert|moyenne|평균"
_OTHERS = (
    r"median|min(imum)?|max(imum)?|count|n|range|var(iance)?|s\.?[de]m?|q[13]|iqr|(25|50|75) ?%"
    r"|(std?|standard)[. ]*(dev(iation)?|err(or)?)?|%? ?(cv|rsd) ?\(?%?\)?|95 ?% ci"
    r"|stabw|standardabweichung|[eé]cart.type|표준편차"
)

SUM = rf"(?i)^\s*({_SUMS})\s*(:.*)?$"
EXACT = rf"(?i)^\s*({_SUMS}|{_MEANS})[\s:.]*$"
LOOSE = rf"(?i)^\s*(({_SUMS}|{_MEANS})([\s:(.].*)?|.*\s(total|subtotal|average|mean))$"
IN_OTHER_WORDS = r"(?i)^\s*(\*+|(overall )?result|.*\s(ergebnis|요약|集計|汇总))\s*$"
STATISTIC = rf"(?i)^\s*({_SUMS}|{_MEANS}|{_OTHERS})[\s:.]*$"
