"""Ways in which code holds a secret, by file extension. `§` is the secret."""

# These hold a password, which may be short, or a key.
QUOTED = {
    "c": [
        'static const char wifi_password[MAX + 1] = "§";',
        'WiFi.begin("home", "§");',
        '#define MQTT_PASS "§"',
        'const char *db_pwd = "§";',
    ],
    "cpp": ['const std::string kAdminPassword{"§"};', 'std::string password("§");', 'auto pwd = L"§";'],
    "cs": [
        'public string Password { get; set; } = "§";',
        'var login = new NetworkCredential("deploy", "§");',
        'var secret = config["Jwt:Secret"] ?? "§";',
        'string smtpPassword = @"§";',
    ],
    "erl": ['-define(PASSWORD, "§").'],
    "go": ['var dbPassword string = "§"', 'password := []byte("§")', 'viper.SetDefault("db.password", "§")'],
    "java": [
        'source.setPassword("§");',
        'String getPassword() {\n    return "§";\n}',
        'private static final String KEYSTORE_PASSWORD =\n        "§";',
        'props.put("mail.smtp.password", "§");',
        'DriverManager.getConnection(url, "root", "§");',
        'String body = "{\\"password\\": \\"§\\"}";',
        'if ("§".equals(password)) { open(); }',
    ],
    "js": [
        "const secret = process.env.SESSION_SECRET || '§';",
        "const pool = { user: 'shop', password: '§', port: 5432 };",
        "settings['dbPassword'] = `§`;",
        'if (password === "§") { open(); }',
    ],
    "json": ['{"smtp": {"pass": "§"}}', '{"name": "DB_PASSWORD", "value": "§"}', '{"value": "§", "key": "password"}'],
    "kt": ['val storePassword: String? = "§"', 'val form = mapOf("password" to "§")', 'fun password() = "§"'],
    "lua": ['local redis_password = os.getenv("REDIS") or "§"'],
    "m": ['static NSString *const kPassword = @"§";', '[client setPassword:@"§"];'],
    "php": ["define('DB_PASSWORD', '§');", "$mail->Password = '§';", "$c = ['password' => env('DB_PASSWORD', '§')];"],
    "ps1": [
        "$adminPassword = ConvertTo-SecureString '§' -AsPlainText -Force",
        "Connect-Store -Password '§'",
        "$secure = ConvertTo-SecureString -String '§' -AsPlainText",
    ],
    "py": [
        'DB_PASSWORD: Final[str] = "§"',
        'password = os.environ.get("PGPASSWORD", "§")',
        'link = connect(host="db", passwd="§")',
        'parser.add_argument("--password", type=str, default="§")',
        'reply = requests.get(url, auth=("ops", "§"))',
        'server.login("ops", "§")',
        'app.config["SECRET_KEY"] = (\n    "§"\n)',
    ],
    "r": ['db_password <- "§"', '"§" -> db_password'],
    "rb": ["set :db_password, '§'", "config.secret_key ||= '§'", "password = ENV.fetch('MAIL_PASSWORD') { '§' }"],
    "rs": [
        'const PASSWORD: &\'static str = "§";',
        'let password = String::from("§");',
        'env::var("DB_PASSWORD").unwrap_or("§".into());',
    ],
    "sh": ["export PGPASSWORD='§'", "mysql -u root -p'§' shop", "sshpass -p '§' ssh host", "tool --password '§' run"],
    "sql": [
        "CREATE USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '§';",
        "CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '§';",
        "CREATE LOGIN app WITH PASSWORD = N'§';",
    ],
    "swift": ['let password: String = "§"', 'request.setValue("§", forHTTPHeaderField: "X-Api-Key")'],
    "tf": ['variable "db_password" {\n  type    = string\n  default = "§"\n}', 'master_password = "§"'],
    "toml": ['smtp_password = "§"'],
    "ts": ['private readonly clientSecret?: string = "§";'],
    "vb": ['Dim password As String = "§"'],
    "xml": ['<add key="SmtpPassword" value="§" />', '<user name="ops" password="§"/>'],
    "yaml": ["- name: DB_PASSWORD\n  value: '§'", "ansible_become_pass: '§'"],
}
# These hold one that needs no quotes.
BARE = {
    "Dockerfile": ["ENV DB_PASSWORD §", "ARG NPM_PASSWORD=§", "RUN echo 'root:§' | chpasswd"],
    "c": ["/* password: §*/"],
    "conf": ["requirepass §", "machine files.internal login ops password §"],
    "cs": ['var source = "Server=db; User Id=sa; Password=§; Encrypt=true";'],
    "env": ["MAIL_PASSWORD=§", "CACHE_URL=redis://:§@cache:6379/0"],
    "go": ['var source = "shop:§@tcp(db:3306)/shop"', 'var source = "host=db user=shop password=§ sslmode=disable"'],
    "ini": ["password = §"],
    "properties": [
        "spring.datasource.password=§",
        "db.password=${DB_PASSWORD:§}",
        "url=jdbc:oracle:thin:app/§@db:1521",
    ],
    "sh": [
        "curl -sS -u ops:§ https://files.internal/a",
        "docker run -e MYSQL_ROOT_PASSWORD=§ mysql",
        "docker login -u ops -p § registry.internal",
        "echo § | docker login -u ops --password-stdin",
        "kubectl create secret generic db --from-literal=main=§",
        "mysqldump -uroot -p§ shop",
        "redis-cli -h cache -a § ping",
        'DB_PASS="${DB_PASS:-§}"',
        "helm install db --set auth.password=§ chart",
    ],
    "xml": [
        "<password>§</password>",
        "<!-- password=§-->",
        "<key>Password</key>\n<string>§</string>",
        '<string name="api_key">§</string>',
    ],
    "yaml": ["POSTGRES_PASSWORD: §", "- GF_SECURITY_ADMIN_PASSWORD=§", "password: >-\n  §", "- --password\n- §"],
}
# These give away only a value that looks random.
KEYS = {
    "Makefile": ["DEPLOY_TOKEN ?= §"],
    "clj": ['(def github-token "§")'],
    "cs": ['client.DefaultRequestHeaders.Add("Ocp-Apim-Subscription-Key", "§");'],
    "dart": ["const mapsKey = String.fromEnvironment('MAPS', defaultValue: '§');"],
    "ex": ['@token "§"'],
    "go": ['req.Header.Set("Authorization", "Bearer §")', 'client := NewClient(WithToken("§"))'],
    "gradle": ['buildConfigField "String", "WEATHER_KEY", "\\"§\\""'],
    "html": ['<script src="https://maps.internal/js?v=3&key=§&lang=en"></script>'],
    "java": ['var spec = new SecretKeySpec("§".getBytes(), "AES");'],
    "js": ['const headers = { Authorization: "Token " + "§" };', 'const token = live ? "§" : "";'],
    "json": ['{"auths": {"registry.internal": {"auth": "§"}}}'],
    "md": ["The staging token is §.", "API key: `§`"],
    "npmrc": ["//registry.internal/:_authToken=§"],
    "py": ['TOKEN_FOR_BILLING = "§"', 'TOKENS = ["§"]'],
    "sh": ["runner register --token § --name a", "curl -H 'PRIVATE-TOKEN: §' https://git.internal"],
    "yaml": ["kind: Secret\ndata:\n  gateway: §", "stringData:\n  gateway: §\nkind: Secret"],
}


def each(forms):
    return [(extension, form) for extension, group in forms.items() for form in group]
