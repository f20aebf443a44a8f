package redact

// fileRules know the formats of files that hold a secret with no name, or with only spaces after it.
func fileRules() []rule {
	return []rule{
		// .pgpass is host:port:database:user:password.
		newRule(":*: :543 :6432: :6543: :25060:", `(?:^|[\s"'\x60])[\w.*-]+:(?:\d{4,5}|\*):[\w*-]+:[\w.*@-]+:([^\s"'\x60]+)`, isLiteral),
		// Password hashes, as in .htpasswd, /etc/shadow and PgBouncer's userlist.txt.
		newRule("$apr1$ $2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $argon2 {sha} {ssha}", `\w:(\$(?:apr1|2[aby]|[156y]|argon2\w*)\$[\w./$=,+]{20,}|\{S?SHA\}[\w+/=]{20,})`, always),
		newRule(`"md5 "scram-`, `" +"(md5[0-9a-f]{32}|SCRAM-SHA-256\$[^"\s]+)"`, always),
		newRule(`"+"`, `^"[\w.@-]+" +"([^"\s]+)"\s*$`, isStrongPassword),
		// .netrc.
		newRule("machine+ default+login", `(?:\bmachine\s+(?:\S+\.\S+|localhost)|(?:^|\s)default)\s+login\s+\S+\s+password\s+([^\s"'\x60]+)`, isLiteral).below(2),
		// An AWS key's id and its secret, as in the downloaded CSV file and .passwd-s3fs.
		newRule("akia", `AKIA[A-Z0-9]{16}(?:[,:]| +/? *)([A-Za-z0-9+/]{40})(?:[^\w+/]|$)`, always),
		// Redis's access lists, Postfix's sasl_passwd, and network equipment.
		newRule("+on+> setuser", `(?:^user|(?i:acl setuser)) \S+ (?:\S+ )*?>([^\s"']+)`, isChosenPassword),
		newRule("]:587 ]:465 ]:25", `\]:\d+\s+[^\s:]+:([^\s"']+)`, isChosenPassword),
		newRule("community enable+secret", `^\s*(?:r[ow]community|snmp-server community|enable secret(?: \d)?) +(\S+)`, isChosenPassword),
		// Settings whose value is user:password.
		newRule("basic_auth basicauth stats+auth authident bundle login=", `(?:(?i:basic_?auth|stats auth|authident)|\blogin|BUNDLE_\w+|bundle config (?:set )?\S+)["']?[ :=]+["']?[\w.@-]+:([^\s"':]+)`, isPairedOrPlain),
		newRule("secret+=", `(?:^|\s)secret += ([A-Z]\w+)(?:\s|$)`, func(value string) bool { return isLiteral(value) && hasDigitForLetter(value) }),
		// A settings file that has a user's name on the line before.
		newRule("user= user+= user: username login", `(?i)^[ \t-]*(?:\w+[_.])?(?:user(?:name)?|login) *[:=] *[\w.@\\-]+\r?\n[ \t]*(?:\w+[_.])?pass(?:word|wd)? *[:=] *(\S+)(?:\r?\n|$)`, isPlainPassword).below(1),
	}
}

func always(string) bool { return true }
