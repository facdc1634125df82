"""The words with which pages label their fields, in common languages. Letter case is ignored."""

import re


def _any(words: str) -> str:
    return "(?:" + "|".join(word.replace("_", r"\s") for word in words.split()) + ")"


def _pattern(template: str, words: str) -> re.Pattern[str]:
    return re.compile(template.format(_any(words)), re.IGNORECASE)


def _heading(words: str) -> re.Pattern[str]:
    return _pattern(r"\W{{0,3}}(?:(?:the|les?|la|de|die|gli|los|os)\s)?{}", words)


def _label(words: str) -> re.Pattern[str]:
    """Matches at the start of a block; the value follows, there or in the next block."""
    return _pattern(r"\W{{0,3}}{}\.?\s?(?:[:：#]\s?|$)", words)


BY = _pattern(
    r"(?:\b{}(?:\s?[:：]\s?|\s)|(?:作者|记者|記者|著者|文|撰文|执笔|글)\s?[:：/／]\s?)",
    r"by von par por door di av af od przez de authors? autor(?:in|en|a|e)? auteure? autrice "
    r"автор yazar szerző kirjoittaja te(?:xt|kst)o?(?=\s?:) oleh بقلم",
)
WRITTEN = _pattern(
    r"\b{}\b",
    r"written authored guest posted published words story article text recipe created submitted "
    r"geschrieben verfasst veröffentlicht erstellt rezept beitrag artikel écrit publié rédigé "
    r"posté recette escrito publicado postado receta receita scritto pubblicato ricetta geschreven "
    r"geplaatst recept skrevet skrivet",
)
PUBLISHED = _pattern(
    "{}",
    r"publi posted veröffentlicht erstellt erschienen pubblic geplaatst opublik опублик julkais "
    r"发布 發布 发表 公開 投稿 입력",
)
UPDATED = _pattern(
    "{}",
    r"updat modifi edited revised reviewed aktualis geändert mise?_à_jour actualiz atualiz "
    r"aggiorn bijgewerkt uppdater opdater oppdater aktualiz обновл päivit güncel 更新 수정",
)
DUE = _pattern("{}", r"deadline closing apply_by \bdue\b until expir frist limite prazo scadenza")
ABSTRACT = _heading(
    r"abstract zusammenfassung résumé resum(?:o|en) riassunto samenvatting аннотация 摘\s?要"
)
INSTITUTION = _pattern(
    "{}",
    r"universi institu d[eé]part school college facul fakul labora \blabs?\b cent(?:er|re|ro) "
    r"research hospital academ \binc\b \bltd\b gmbh университет",
)

INGREDIENTS = _heading(
    r"ingr[eé]di[eë]n zutaten składniki suroviny sastojci sestavine hozzávalók ainekset ainesosat "
    r"raaka-aineet malzeme ингредиент продукты інгредієнт съставки υλικά συστατικά bahan "
    r"nguyên_liệu 材料 食材 用料 原料 配料 재료 المكونات المقادير מצרכים מרכיבים सामग्री ส่วนผสม "
    r"(?:what_)?you(?:.ll|_will)?_need benodigdheden du_behöver dette_trenger"
)
STEPS = _heading(
    r"instru[ckç] directions? method steps preparation(?!_time) procedure "
    r"how_to_(?:make|cook|prep) zubereitung(?!szeit) anleitung so_geht préparation étapes "
    r"preparaci[oó]n elaboraci[oó]n pasos modo_de_(?:prepar|fazer) prepar[oa]ção preparo "
    r"preparazione procedimento istruzioni bereiding(?!stijd) werkwijze gör_så_här så_(?:här_)?gör "
    r"tillagning fremgangsmåd? fremgangsmåte slik_gjør sådan_gør przygotowanie sposób_przyg "
    r"wykonanie postup priprema elkészítés valmistus(?!aika) mod_de_prep hazırlanışı yapılışı "
    r"приготовлени способ_приг пошагов приготування εκτέλεση οδηγίες cara_mem langkah cách_làm "
    r"作り方 手順 做法 步骤 步驟 만드는_법 조리순서 طريقة אופן_ה विधि วิธีทำ"
)
AFTER_RECIPE = _heading(
    r"notes?\b tips? nutri comment review related equipment video share more\b you_(?:may|might) "
    r"nährwert kommentar hinweis conseil astuce avis comentari dica consejo consigli voeding"
)
STEP_NUMBER = _pattern(
    r"(?:{}\s?\d\d?(?:\s?(?:/|of)\s?\d\d?)?\b[.:)]?|\d\d?[.)](?!\d)|\d\d?$)\s*",
    "step schritt étape paso passo stap steg trin krok шаг 步骤",
)
YIELD = _pattern(
    r"\W{{0,3}}{}\b\s?[:：]?\s?",
    r"yields? serves servings? makes portion(?:en|s|er)? personen personnes porciones raciones "
    r"rendimento porções porzioni dosi(?:_per)? porties porcje порции",
)
TOTAL_TIME = _pattern(
    r"\W{{0,3}}{}\b\s?[:：]?\s?",
    r"total(?:_time)? ready_in gesamtzeit temps_total tiempo_total tempo_totale? totale_tijd "
    r"total_tid czas_całkowity общее_время",
)

SKU = _label(
    r"sku item_(?:no|number|code) product_(?:code|number) article_(?:no|number) art\.?-?_?nr "
    r"artikelnummer réf(?:érence)? ref(?:erencia|erência)? código codice артикул 品番 货号"
)
GTIN = _label("gtin(?:-?1[234])? ean(?:-?13)? upc isbn(?:-13)? barcode")
BRAND = _label(
    "brand manufacturer marke hersteller marque marca merk marka märke бренд 品牌 ブランド"
)
NOT_THE_PRICE = _pattern(
    "{}",
    r"shipping delivery orders? \bover\b \bsave\b saving \boff\b \bwas\b starting_(?:price|bid) "
    r"rrp msrp list_price versand sparen statt uvp livraison économ envío ahorr frete parcel "
    r"spedizione verzend доставк 送料 运费 payments /mo\b \d_?x_ up_to bis_zu jusqu hasta "
    r"trade-?_?in credit cash_?back gift_card voucher coupon gutschein reward deposit member "
    r"mitglied",
)
FOR_MEMBERS = _pattern(
    r"{}\W{{0,3}}(?:s\W{{1,2}})?(?:only|pri[cjx]|preis)",
    "member mitglieder mitglied club loyalty subscriber",
)
OPINIONS = _heading(
    r"(?:\d+_)?(?:customer_|user_|reader_|product_|top_)?(?:reviews|comments|testimonials)\b "
    r"(?:kunden)?(?:bewertungen|rezensionen) kommentare avis\b commentaires "
    r"opini[oõ][ne]e?s reseñas coment[aá]rios avaliações recensioni commenti "
    r"beoordelingen reacties отзывы 评论 レビュー"
)
OTHER_PAGES = _heading(
    r"related similar recommend you_(?:may|might) (?:customers|people|others)_(?:also|who) "
    r"(?:frequently|often)_bought recently more_(?:from|like|items|products) also_ goes_well "
    r"complete_the ähnliche kunden_kauften das_könnte passende produits_(?:similaires|associés) "
    r"vous_(?:aimerez|pourriez) productos_(?:relacionados|similares) también_te "
    r"produtos_(?:relacionados|similares) prodotti_(?:correlati|simili) gerelateerde похожие "
    r"相关 関連 おすすめ"
)

EMPLOYER = _label(
    r"company employer organi[sz]ation arbeitgeber unternehmen firma entreprise employeur société "
    r"empresa azienda werkgever bedrijf pracodawca компания 公司 会社名"
)
PLACE = _label(
    r"(?:job_|work_)?location venue where place (?:stand|arbeits|einsatz|veranstaltungs)?ort wo "
    r"lieu(?:_de_travail)? localisation ubicación lugar local(?:ização)? luogo sede locatie plaats "
    r"plats sted miejsce lokalizacja место 地点 工作地点 勤務地 会場 場所"
)
EMPLOYMENT = _label(
    r"(?:job|employment|contract)_type contract anstellungsart vertragsart (?:type_de_)?contrat "
    r"(?:tipo_de_)?contrato contratto dienstverband занятость 雇用形態"
)
SALARY = _label(
    r"salary(?:_range)? pay(?:_range)? compensation gehalt vergütung salaire rémunération "
    r"sal[aá]rio sueldo stipendio retribuzione salaris lön wynagrodzenie зарплата 薪资 給与"
)
PERIODS = {
    "hour": _pattern("{}", r"hour /h stunde heure hora \bora\b uur godz час 時給"),
    "day": _pattern(r"\b{}\b", "day daily tag jour d[ií]a giorno dag"),
    "week": _pattern("{}", "week woche semaine semana settimana"),
    "month": _pattern("{}", r"month monat mois \bm[eê]se?\b mensu?a maand miesi мес 月"),
    "year": _pattern("{}", r"year /yr annu p\.a\. j[aä]hr \ban\b \ba[nñ]n?o\b anual jaar год 年"),
}
DEADLINE = _label(
    r"(?:application_)?deadline closing_date apply_by bewerbungs(?:frist|schluss) date_limite "
    r"fecha_límite prazo scadenza sluitingsdatum"
)
WHEN = _label(
    r"dates? when date_(?:and|&)_time starts? datum wann termin beginn quand fecha cuándo data "
    r"quando wanneer дата 日期 时间 日時 開催日"
)
ORGANIZER = _label(
    r"organi[sz]er (?:organi[sz]ed|hosted)_by host veranstalter organisateur organiza(?:dor|ção)? "
    r"organizzatore organi[sz]ator организатор 主办方? 主催"
)
PRICE = _label("price preis prix precio preço prezzo prijs pris cena цена 价格 価格 値段")
ADMISSION = _label(
    r"price cost tickets? admission fee preis eintritt prix tarifs? precio entradas? preço "
    r"ingressos? prezzo prijs cena цена 票价 料金"
)
