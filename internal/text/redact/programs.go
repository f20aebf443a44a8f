package redact

import "strings"

// gap is the arguments between a program and the one that is looked for.
const gap = ` (?:[^|;&]*? )??`

// programRules find what programs take under a flag that does not say "password", or under none.
func programRules() []rule {
	return []rule{
		afterFlag("sshpass", `-p *`),
		afterFlag("mysql mariadb 7z unrar", `-p`),
		afterFlag("cqlsh cypher-shell twine rdesktop useradd usermod nuget", `-p +`),
		afterCommandFlag("login mongo", `(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore)?`, `-p +`),
		afterFlag("sqlcmd osql bcp zip unzip mosquitto_ ipmitool", `-P +`),
		afterFlag("redis-cli valkey-cli", `(?:-a|(?i:auth)(?: default)?|requirepass) +`),
		afterFlag("ldap", `-w +`),
		afterCommandFlag("openssl", `openssl (?:enc|aes\S+)`, `-k +`),
		afterFlag("ssh-keygen", `-[NP] +`),
		afterFlag("plink pscp putty", `-pw +`),
		afterFlag("snmpwalk snmpget snmpset snmpbulk", `-[cAX] +`),
		afterFlag("signtool xfreerdp cmdkey", `/p(?:ass)?[: ]`),
		afterFlag("mysqladmin nmcli", `password +`),
		afterCommandFlag("security", `security (?:\w+-keychain|import|add-\w+-password)`, `-[pPw] +`),
		afterFlag("nuget", `(?:-k|setapikey) +`),
		afterCommandFlag("codecov doctl", `codecov[\w-]*|doctl auth`, `-t +`),
		afterCommandFlag("secret", `secret set|secretsmanager`, `(?:-b|--body|--value|--secret-string)[ =]`),
		afterCommandFlag("securestring", `SecureString`, `--value[ =]`),
		newRule("securestring", ` --value[ =]`+value+`[^|;&]* SecureString`, isArgument),
		// One argument names a secret, and another gives its value.
		newRule("--value", `(?i)[\w/.-](?:password|secret|token|api[_-]?key)["']? (?:[^|;&]*? )??--value[ =]`+value, isChosenPassword),

		afterWords("rabbitmqctl", `rabbitmqctl (?:add_user|change_password) \S+`),
		afterWords("htpasswd mosquitto_passwd", `(?:htpasswd|mosquitto_passwd) -[a-zA-Z]*b[a-zA-Z]* \S+ \S+`),
		afterWords("mc+alias mc+admin", `mc (?:alias set \S+ \S+|admin user add \S+) \S+`),
		afterWords("http-basic", `config (?:-\S+ )*http-basic\.\S+ \S+`),
		afterWords("user-secrets --secret", `(?:user-secrets set|config set --secret) \S+`),
		afterWords("convertto-securestring", `ConvertTo-SecureString(?: -String)?`),
		afterWords("reset-admin-password wpa_passphrase obscure", `(?:admin reset-admin-password|rclone obscure|wpa_passphrase [^\s=]+)`),
		afterWords("/user:", `net use [^|;&]*?/user:\S+`),
		afterWords("<<<", `(?:sudo -S|kinit|\w*passwd|login [^|;&]*?--password-stdin)[^|;&<]*<<<`),
		newRule("/user:", `\bnet use [^|;&]*?\\\S+ `+value+` /user:`, isChosenPassword),
		newRule("net+user isql", `\b(?:net user|isql(?: -v)? \S+) \S+ `+value, isChosenPassword),
		newRule("login snyk unseal github-oauth pm2+link", `(?:\b(?:(?:vault|cargo) login|pm2 link|snyk auth|operator unseal|github-oauth\.\S+) |sonar\.login=)(\S{16,})`, looksRandom),

		// A name and a password in one argument.
		newRule("curl http+ https+ etcdctl -creds ab+- --proxy-user", `(?:\bcurl\b[^|;&]*? (?:-[a-zA-Z]*u|-U|--user)|\bhttps?`+gap+`(?:--auth|-a)|\bab`+gap+`-A|\betcdctl`+gap+`--user|--proxy-user|-creds)`+
			`[ =]?["']?(?:[^\s:"']*:([^\s"']+)|(\w{20,}):)`, isLiteral),
		newRule("lftp", `\blftp`+gap+`-u +["']?[^\s,]+,([^\s"']+)`, isLiteral),
		newRule("sqlplus expdp impdp rman sqlldr", `\b(?:sqlplus|expdp|impdp|sqlldr|rman target) (?:-\w+ )*\w+/([^\s@"']+)`, isLiteral),
		newRule("smbclient rpcclient", `\b(?:smb|rpc)client [^|;&]*?-U ?[^\s%]+%`+value, isLiteral),
		newRule("chpasswd", `\b(?:echo|printf) ["']?[\w.-]+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd`, isLiteral),
		// Any program that is given a user first.
		newRule("+-u+ --user", ` (?:-[uU]|--user(?:name)?)[ =]\S+ +-[pP] +`+value, isPairedPassword),
		newRule("--password", ` --user(?:name)?[ =]\S+ +--password +`+value, isPlainPassword),

		newRule("--from-literal", `(?i)--from-literal[= ][\w.-]*(?:password|passwd|secret)=`+value, isLiteral),
		newRule("pass:", ` -pass(?:in|out|word)? pass:`+value, isLiteral),
		newRule("-stdin --with-token sudo secret", `\b(?:echo|printf) (?:-n )?`+value+` *\|[^|;&]*(?:--password-stdin|--with-token|sudo -S|secrets? (?:put|create|set))`, isArgument),
	}
}

// afterFlag is the rule for programs, parted by spaces, that take a secret after a flag. Their names may go on, as mysqldump's does.
func afterFlag(programs, flag string) rule {
	return afterCommandFlag(programs, `(?:`+strings.ReplaceAll(programs, " ", "|")+`)[\w-]*`, flag)
}

func afterCommandFlag(keywords, command, flag string) rule {
	return newRule(keywords, `\b(?:`+command+`)`+gap+flag+value, isArgument)
}

// afterWords is the rule for a secret that is known by its place among a command's arguments.
func afterWords(keywords, words string) rule {
	return newRule(keywords, `\b`+words+` +`+value, isArgument)
}
