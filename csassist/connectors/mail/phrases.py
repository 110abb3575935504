"""The stock words of mail programs and servers, in many languages, as alternatives for case-blind patterns."""

# Introducing earlier mail

WROTE = (
    r"\b(?:wrote|writes|a écrit|schrieb|schreef|geschreven|escribió|escreveu|ha scritto|va escriure|skrev|skrifaði"
    r"|kirjoitti|kirjutas|napisał|napisała|pisze|napsal|napsala|napísal|a scris|írta|yazdı|έγραψε|написал|написала"
    r"|написав|пишет|пише|menulis|đã viết|כתב|كتب)\b|写道|寫道|작성|書きました|のメール|เขียนว่า"
)
ORIGINAL_MESSAGE = (
    r"original (?:message|e?-?mail)|reply message|ursprüngliche nachricht|original-?nachricht|message d['’]origine"
    r"|(?:message|mail) original|mensaje original|mensagem original|messaggio originale|oorspronkelijk bericht"
    r"|origineel bericht|oprindelig (?:besked|meddelelse)|opprinnelig melding|ursprungligt meddelande"
    r"|originalmeddelande|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna|původní (?:zpráva|e-mail)"
    r"|eredeti üzenet|mesaj original|orijinal (?:mesaj|ileti)|исходное сообщение|原始邮件|原始郵件|元のメッセージ"
    r"|원본 (?:메시지|메일)"
)
FORWARDED_MESSAGE = (
    r"(?:begin )?forwarded message(?: from .{1,120}?)?|(?:anfang der )?weitergeleiteten? nachricht"
    r"|(?:début du )?message (?:transféré|réexpédié)|(?:inicio del )?mensaje reenviado"
    r"|(?:início da )?mensagem (?:re)?encaminhada|(?:inizio )?messaggio inoltrato|(?:begin )?doorgestuurd bericht"
    r"|vidarebefordrat (?:meddelande|brev|mejl)|(?:start på )?videresendt (?:besked|meddelelse|melding|mail|e-post)"
    r"|välitetty viesti|(?:treść |początek )?przekaz\w+ wiadomości|wiadomość przekazana(?: dalej)?"
    r"|přeposlaná zpráva|továbbított (?:üzenet|levél)|[iİ]letilen (?:mesaj|ileti)"
    r"|(?:начало )?пере(?:сыла|адресова|направле)\w+ сообщени[ея]|转发的?邮件|轉寄的?郵件|転送されたメッセージ"
    r"|転送メッセージ|전달된 (?:메시지|메일)"
)
FIELD_LABELS = {
    "from": "from|von|de|da|van|från|fra|frá|lähettäjä|od|nadawca|feladó|de la|kimden|από|от|от кого|від|dari|từ"
    "|expéditeur|מאת|من|发件人|寄件者|寄件人|差出人|送信者|보낸 사람|보낸사람",
    "sent": "sent|gesendet|envoyé|envoyé le|message du|enviado|enviado el|enviada|enviada em|enviadas|inviato"
    "|verzonden|skickat|sendt|lähetetty|wysłano|odesláno|elküldve|trimis|gönderildi|στάλθηκε|отправлено|надіслано"
    "|dikirim|đã gửi|נשלח|تاريخ الإرسال|发送时间|寄件日期|送信日時|보낸 날짜",
    "date": "date|datum|fecha|data|dato|päivämäärä|päiväys|dátum|tarih|дата|日期|时间|日付|日時|날짜",
    "to": "to|an|à|a|pour|para|aan|till|til|vastaanottaja|do|adresat|komu|címzett|către|kime|προς|кому|kepada|đến|אל"
    "|إلى|收件人|收件者|宛先|받는 사람|받는사람",
    "copy": "cc|bcc|kopie|copie à|kopia|kopi|kopio|dw|копия|抄送|副本|참조|importance|attachments",
    "reply-to": "reply-to|antwort an|répondre à|responder a|rispondi a|antwoord aan|svara till|svar til",
    "subject": "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|aihe|temat|předmět|tárgy"
    "|subiect|konu|θέμα|тема|subjek|chủ đề|נושא|الموضوع|主题|主旨|件名|제목",
}
REPLY_PREFIX = r"re|aw|sv|vs|antw|r|rif|res|odp|vá|ynt|απ|отв|ответ|回复|回覆|答复|返信|회신"
FORWARD_PREFIX = r"fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|továbbítás|[iİ]lt|πρθ|пересл|转发|轉寄|転送|전달"
REPLY_ABOVE = r"(?:reply|respond|write) above this line"

# Written by people and their programs at the end of a mail

ANSWERS_BELOW = (
    r"\b(?:answers?|replies|responses?|comments?|antworten|anmerkungen|réponses|respuestas|respostas|risposte"
    r"|antwoorden|svar)\b[^.\n]{0,40}\b(?:below|in-?line|in (?:red|blue|green|bold)|unten|ci-dessous|abajo|abaixo"
    r"|sotto|hieronder|nedan|nedenfor)\b|\b(?:see|answered|replied) in-?line\b"
)
SENT_FROM = (
    r"sent (?:from|with|via|using)|(?:get|download) (?=outlook|bluemail)|gesendet (?:von|mit)|von meinem"
    r"|envoyé (?:de|depuis|à partir de|avec)|(?:obtenir|télécharger|obtener|obter|ottieni|hämta|hent) (?=outlook)"
    r"|enviado (?:desde|do|de|a partir d)|inviato da|verzonden (?:vanaf|vanuit|met)|verstuurd vanaf|skickat från"
    r"|sendt fra|lähetetty|wysłan[eo] z|odesláno z|отправлено (?:с|из)|发自我的|從我的"
)
DEVICE = (
    r"iphone|ipad|\bios\b|android|blackberry|samsung|galaxy|huawei|xiaomi|xperia|pixel|outlook|windows|yahoo|gmail"
    r"|proton|smartphone|mobil|móvil|celular|phone|tablet|\bmail\b|<https?:"
)
LIST_FOOTER = r"mailing list$|/listinfo/|^you (?:received|are receiving) this (?:message |e-?mail )?because"

# Written by machines

AUTO_REPLY_SUBJECT = (
    r"auto(?:matic|mated)?[ -]?(?:reply|response?|answer|svar)|auto|out of (?:the )?office(?: auto ?reply| reply)?"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|resposta automática"
    r"|risposta automatica|automatisch antwoord|automatiskt? svar|automaattinen vastaus|odpowiedź automatyczna"
    r"|automatyczna odpowiedź|automatická odpověď|automatikus válasz|otomatik yanıt|автоматический ответ|автоответ"
    r"|自动回复|自动答复|自動回覆|自動応答|自動返信|자동 회신"
)
ABSENCE = (
    r"out of (?:the )?office|on (?:vacation|holiday|leave)|(?:^|\b(?:am|is|m|be|currently) )away\b|abwesen"
    r"|nicht im büro|außer haus|\babsen[tc]|ausente|fuera de la oficina|fuori (?:sede|ufficio)"
    r"|afwezig|frånvar|ikke til stede|poissa|nieobecn|不在|休暇"
)
READ_RECEIPT_SUBJECT = (
    r"(?:not )?read|(?:read|return|delivery) receipt|delivered|(?:nicht )?gelesen|zugestellt|(?:non )?lu|leído|lid[ao]"
    r"|letto|gelezen|läst|læst|lest|luettu|przeczytano|прочитано|прочтено|已读|開封済み"
)
NOT_DELIVERED = (
    r"undeliver|non[- ]?deliver|returned (?:mail|message)|mail (?:system error|failure)|failure notice"
    r"|delivery (?:status|report|notification|fail|has failed|error|problem|delayed)|unzustellbar|nicht zugestellt"
    r"|(?:not|n't) (?:be |been )?delivered|(?:unable|failed) to deliver|non remis|non distribuable|no se puede entregar"
    r"|no entregado|não (?:foi )?entregue|non recapitabile|onbestelbaar|olevererbar|kan ikke leveres|niedostarcz"
    r"|не ?доставлен|退信|无法投递|配信(?:不能|エラー|できません)|メールエラー|送信エラー"
)
STILL_TRYING = (
    r"\bdelayed\b|\(delay\)|warning(?: message)? only|only a (?:temporary|warning)|not yet been delivered"
    r"|(?:will|to) (?:retry|be retried|keep trying|continue (?:trying|to try))|need not resend|not need to resend"
    r"|could not send message for|verzögert"
)
GIVEN_UP = r"permanent|giv(?:en|ing) up|gave up|fatal"
