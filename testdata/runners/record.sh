#!/usr/bin/env bash
# Records what real runners print for tiny projects. See README.md.
#
#   record.sh [GROUP...]
#
# The runners must be on PATH, and NODE_MODULES must name a folder that holds the JavaScript ones.
set -u
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
export PATH=$NODE_MODULES/.bin:$PATH MISE_YES=1 MISE_OFFLINE=1 MISE_TRUSTED_CONFIG_PATHS=$scratch npm_config_update_notifier=false
unset RUST_BACKTRACE
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1

# put FILE LINE...
put() { mkdir -p "$(dirname "$1")"; printf '%s\n' "${@:2}" >"$1"; }

# run NAME COMMAND appends one run to the group's archive.
run() {
	local output status
	output=$(bash -c "$2" 2>&1 </dev/null)
	status=$?
	printf -- '-- %s --\n$ %s\nstatus %d\n%s\n' "$1" "$2" $status "$output" |
		sed -e "s#$PWD#/home/dev/shop#g" -e "s#\(\.\./\)*\(\.\.\)\?${NODE_MODULES#/tmp}#/home/dev/shop/node_modules#g" \
			-e "s#/tmp/home/dev#/home/dev#g" -e "s#$HOME/[^\"]*/lib/python#/usr/lib/python#g" -e "s#$HOME/#/home/dev/#g" >>"$here/$group.txtar"
}

go_project() {
	put go.mod 'module shop' 'go 1.21'
	put cart/cart.go 'package cart' "func Total(a, b int) int { return a $1 b }"
	put cart/cart_test.go 'package cart' 'import "testing"' \
		'func TestTotal(t *testing.T) { t.Run("two_items", func(t *testing.T) { if got := Total(2, 3); got != 5 { t.Fatalf("got %d, want 5", got) } }) }' \
		'func TestZero(t *testing.T) { t.Log("error: none expected") }'
	put pay/pay_test.go 'package pay' 'import "testing"' 'func TestPay(t *testing.T) {}'
	put web/web.go 'package web'
}

record_go() {
	go_project +
	run pass 'go test ./...'
	run pass/verbose 'go test -v -cover ./cart'
	run pass/here 'cd cart && go test'
	run pass/json 'go test -json ./pay'
	run pass/build 'go build ./...'
	run pass/vet 'go vet ./...'
	run pass/lint 'golangci-lint run --allow-parallel-runners'
	run none/typo 'go test -run TestTypo ./...'
	run none/here 'cd cart && go test -run TestTypo'
	run none/files 'go test ./web'
	go_project -
	run fail 'go test ./...'
	run fail/verbose 'go test -v ./...'
	run fail/here 'cd cart && go test'
	run fail/json 'go test -json ./...'
	put cart/cart.go 'package cart' 'func Total(a, b int) int { panic("no prices") }'
	run fail/panic 'go test ./...'
	put cart/cart.go 'package cart' 'func Total(a, b int) int { return sum }'
	run fail/compile 'go test ./...'
	run fail/build 'go build ./...'
	run fail/vet-compile 'go vet ./...'
	run fail/folder 'go test ./missing'
	put cart/cart.go 'package cart' 'import "fmt"' 'func Total(a, b int) int { fmt.Printf("%s", a); return a + b }' 'func spare() {}'
	run fail/vet 'go vet ./...'
	run fail/lint 'golangci-lint run --allow-parallel-runners'
	go_project +
	put cart/main_test.go 'package cart' 'import ("os"; "testing")' 'func TestMain(m *testing.M) { m.Run(); os.Exit(1) }'
	run fail/after-pass 'go test -v ./...'
}

python_project() {
	put cart.py 'def total(a: int, b: int) -> int:' "    return $1"
	put test_cart.py 'import unittest' 'from cart import total' '' 'class CartTest(unittest.TestCase):' \
		'    def test_total(self):' '        self.assertEqual(total(2, 3), 5)' '    def test_zero(self):' '        pass'
	rm -rf __pycache__
}

record_python() {
	python_project 'a + b'
	run pass/pytest pytest
	run pass/pytest-quiet 'pytest -q'
	run pass/unittest 'python3 -m unittest'
	run pass/ruff 'ruff check --select F'
	run pass/mypy 'mypy cart.py'
	put skipped/test_later.py 'import unittest' 'class Later(unittest.TestCase):' '    @unittest.skip("later")' '    def test_later(self): pass'
	run none/pytest-skipped 'pytest skipped'
	run none/unittest-skipped 'python3 -m unittest discover skipped'
	rm -r skipped
	run fail/pytest-deselected 'pytest -k typo'
	put test_db.py 'import pytest' '@pytest.fixture' 'def db():' '    yield' '    raise OSError("still open")' 'def test_db(db): pass'
	run fail/pytest-teardown pytest
	put test_db.py 'import missing'
	run fail/pytest-import pytest
	run fail/unittest-import 'python3 -m unittest'
	run fail/ruff 'ruff check --select F'
	rm test_db.py
	python_project 'a - b'
	run fail/pytest pytest
	run fail/pytest-quiet 'pytest -q'
	run fail/pytest-verbose 'pytest -v'
	run fail/unittest 'python3 -m unittest -v'
	python_project '"five"'
	run fail/mypy 'mypy cart.py'
}

# js_project OPERATOR writes the same two tests for each runner.
js_project() {
	ln -sfn "$NODE_MODULES" node_modules
	[ -e package.json ] || put package.json '{"name": "shop", "version": "1.0.0"}'
	local tests="test('adds prices', () => { assert.strictEqual(2 $1 3, 5) }); test('is empty', () => {})"
	put jest/cart.test.js "const assert = require('assert')" "describe('cart', () => { $tests })"
	put jest/pay.test.js "test('pays', () => {})"
	put vitest/cart.test.mjs "import assert from 'assert'; import {test} from 'vitest'" "$tests"
	put bun/cart.test.js "import assert from 'assert'; import {test} from 'bun:test'" "$tests"
	put node/cart.test.mjs "import assert from 'assert'; import {test} from 'node:test'" "$tests"
	put mocha/cart.js "const assert = require('assert'), test = it" "describe('cart', () => { $tests })"
	put e2e/cart.spec.js "const assert = require('assert'), {test} = require('@playwright/test')" "$tests"
}

js_runs() {
	run "$1/jest" 'jest jest/'
	run "$1/vitest" 'vitest run vitest/'
	run "$1/bun" 'bun test ./bun'
	run "$1/node" 'node --test node/cart.test.mjs'
	run "$1/node-spec" 'node --test --test-reporter=spec node/cart.test.mjs'
	run "$1/mocha" 'mocha mocha'
	run "$1/playwright" 'playwright test e2e/'
}

record_javascript() {
	js_project -
	js_runs fail
	js_project +
	js_runs pass
	run pass/jest-coverage 'jest --coverage jest/'
	run pass/jest-colour 'jest --colors jest/'
	run none/jest 'jest jest/ -t typo'
	run none/jest-files 'jest --passWithNoTests typo'
	run none/vitest 'vitest run vitest/ -t typo'
	run none/vitest-files 'vitest run --passWithNoTests typo'
	run none/node 'node --test --test-name-pattern=typo node/cart.test.mjs'
	run none/mocha 'mocha mocha -g typo'
	put jest/tax.js 'exports.tax = () => 1'
	put jest/pay.test.js "require('./tax'); test('pays', () => {})"
	run fail/jest-coverage "jest --coverage --coverageThreshold='{\"global\":{\"functions\":90}}' jest/"
	put jest/pay.test.js "require('./missing')"
	run fail/jest-suite 'jest jest/'
	put vitest/late.test.mjs "import {test} from 'vitest'" "test('late', async () => { Promise.reject(new Error('too late')); await new Promise(r => setTimeout(r, 20)) })"
	run fail/vitest-unhandled 'vitest run vitest/'
	put vitest/late.test.mjs "import './missing'"
	run fail/vitest-suite 'vitest run vitest/'
	put bun/late.test.js "import './missing'"
	run fail/bun-suite 'bun test ./bun'
	put mocha/late.js "after(() => { throw new Error('still open') })"
	run fail/mocha-hook 'mocha mocha'
	put teardown.js "module.exports = () => { throw new Error('still open') }"
	put playwright.config.js "module.exports = {globalTeardown: './teardown.js'}"
	run fail/playwright-teardown 'playwright test e2e/'

	put tsconfig.json '{"files": ["total.ts"], "compilerOptions": {"types": []}}'
	put total.ts 'export const total: number = 5'
	run pass/tsc 'tsc --noEmit'
	put total.ts 'export const total: number = "five"'
	run fail/tsc 'tsc --noEmit'
	run fail/tsc-pretty 'tsc --noEmit --pretty'
	put eslint.config.js "module.exports = [{rules: {'no-undef': 'error', 'no-unused-vars': 'warn'}}]"
	put lint.js 'export const a = 1'
	run pass/eslint 'eslint lint.js'
	put lint.js 'const a = 1'
	run pass/eslint-warning 'eslint lint.js'
	run fail/eslint-warning 'eslint --max-warnings 0 lint.js'
	put lint.js 'export const a = b'
	run fail/eslint 'eslint lint.js'
	put index.html '<script type="module" src="./lint.js"></script>'
	run pass/vite 'vite build'
	put lint.js 'import "./missing.js"'
	run fail/vite 'vite build'
}

record_tools() {
	go_project +
	run pass/gotestsum gotestsum
	run none/gotestsum 'gotestsum -- -run TestTypo ./...'
	go_project -
	run fail/gotestsum gotestsum
	put cart/cart.go 'package cart' 'func Total(a, b int) int { return sum }'
	run fail/gotestsum-compile gotestsum

	put total.js 'export const total = 5;'
	run pass/biome 'biome check total.js'
	run pass/prettier 'prettier --check total.js'
	put total.js 'debugger;' 'export const total =   5;'
	run fail/biome 'biome check total.js'
	run fail/prettier 'prettier --check total.js'

	js_project +
	put package.json "{\"name\": \"shop\", \"packageManager\": \"npm@$(npm -v)\", \"workspaces\": [\"web\"]}"
	put package-lock.json '{"lockfileVersion": 3, "packages": {}}'
	put web/package.json '{"name": "web", "scripts": {"test": "mocha ../mocha"}}'
	put turbo.json '{"tasks": {"test": {"cache": false}}}'
	export TURBO_TELEMETRY_DISABLED=1 TURBO_NO_UPDATE_NOTIFIER=1
	run pass/turbo 'turbo run test'
	js_project -
	run fail/turbo 'turbo run test'
}

wrapped_runs() {
	for wrapper in make just 'mise run' 'npm run' 'pnpm run' 'bun run'; do run "$1/${wrapper% *}-$2" "$wrapper $2"; done
}

record_wrappers() {
	js_project +
	go_project +
	put package.json '{"name": "shop", "version": "1.0.0", "scripts": {"test": "mocha mocha", "lint": "go vet ./...", "check": "mocha mocha && cat missing"}}'
	put Makefile test: $'\tgo test ./...' lint: $'\tgo vet ./...' 'check: test' $'\t@test -f missing' spec: $'\t-go test ./...'
	put justfile test: '    go test ./...' lint: '    go vet ./...' 'check: test' '    @test -f missing'
	put mise.toml '[tasks]' 'test = "go test ./..."' 'lint = "go vet ./..."' 'check = "go test ./... && test -f missing"'
	wrapped_runs pass test
	wrapped_runs pass lint
	wrapped_runs fail check
	js_project -
	go_project -
	wrapped_runs fail test
	run ignored/make 'make spec'
}

record_cargo() {
	put Cargo.toml '[package]' 'name = "shop"' 'version = "0.1.0"' 'edition = "2021"'
	crate() { put src/lib.rs "pub fn total(a: i32, b: i32) -> i32 { $1 }" '#[test] fn adds() { assert_eq!(total(2, 3), 5) }' '#[test] fn empty() {}'; }
	crate 'a + b'
	run pass 'cargo test'
	run pass/quiet 'cargo test -q'
	run pass/check 'cargo check'
	run pass/build 'cargo build'
	run pass/clippy 'cargo clippy -- -D warnings'
	run none 'cargo test typo'
	put tests/pay.rs '#[test] fn pays() { panic!("declined") }'
	run fail/second-binary 'cargo test'
	put tests/pay.rs '#[test] fn pays() {}'
	crate 'a - b'
	run fail 'cargo test'
	run fail/keep-going 'cargo test --no-fail-fast'
	crate sum
	run fail/compile 'cargo test'
	run fail/check 'cargo check'
	run fail/build 'cargo build'
	crate 'return a + b;'
	run pass/clippy-warning 'cargo clippy'
	run fail/clippy 'cargo clippy -- -D warnings'
}

record_yarn() {
	js_project +
	put package.json '{"name": "shop", "version": "1.0.0", "private": true, "scripts": {"test": "mocha mocha", "check": "mocha mocha && cat missing"}}'
	run pass 'yarn test'
	run fail/check 'yarn run check'
	js_project -
	run fail 'yarn test'
}

record_staticcheck() {
	go_project +
	run pass 'staticcheck ./...'
	put web/web.go 'package web' 'func unused() {}'
	run fail 'staticcheck ./...'
}

java_test() {
	put src/test/java/CartTest.java 'public class CartTest {' \
		"  @org.junit.Test public void adds() { org.junit.Assert.assertEquals(5, $1); }" '  @org.junit.Test public void empty() {}' '}'
}

# Both builds use Debian's copies of JUnit and of Maven's plugins.
record_java() {
	plugin() { echo "<plugin><artifactId>maven-$1-plugin</artifactId><version>$2</version></plugin>"; }
	put pom.xml '<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>' \
		'<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>' \
		'<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>' \
		"<build><plugins>$(plugin resources 3.3.0)$(plugin compiler 3.10.1)$(plugin surefire 2.22.3)</plugins></build></project>"
	cp -rL /usr/share/maven-repo repository 2>/dev/null
	put .mvn/maven.config "-o -Dmaven.repo.local=$PWD/repository"
	put settings.gradle "rootProject.name = 'shop'"
	put build.gradle "plugins { id 'java' }" "dependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }"
	export GRADLE_USER_HOME=$PWD/gradle-home
	both() {
		rm -rf target
		run "$1/maven$2" 'mvn test'
		run "$1/gradle$2" 'gradle --offline --no-daemon test'
	}
	both none ''
	java_test '2 + 3' && both pass ''
	java_test '2 - 3' && both fail ''
	run ignored/maven 'mvn test -Dmaven.test.failure.ignore'
	run none/maven-skipped 'mvn test -DskipTests'
	java_test sum && both fail -compile
}

record_rspec() {
	spec() { put spec/cart_spec.rb "RSpec.describe 'cart' do" "  it('adds prices') { expect($1).to eq(5) }" "  it('is empty') {}" end; }
	spec '2 + 3'
	run pass rspec
	run pass/random 'rspec --order rand'
	run none 'rspec -e typo'
	put spec/db_spec.rb "RSpec.configure { |c| c.after(:suite) { raise 'still open' } }"
	run fail/hook rspec
	put spec/db_spec.rb "require 'missing'"
	run fail/load rspec
	rm spec/db_spec.rb
	spec '2 - 3'
	run fail rspec
}

record_dotnet() {
	put nuget.config '<configuration><packageSources><clear /></packageSources></configuration>'
	put shop.csproj "<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFramework>net$(dotnet --version | cut -d. -f1).0</TargetFramework></PropertyGroup></Project>"
	put Cart.cs 'class Cart { int Total() => 5; }'
	run pass/build 'dotnet build --disable-build-servers'
	put Cart.cs 'class Cart { int Total() => sum; }'
	run fail/build 'dotnet build --disable-build-servers'
}

[ $# -gt 0 ] || set -- go python javascript tools wrappers yarn staticcheck cargo java rspec dotnet
for group; do
	mkdir "$scratch/$group" && cd "$scratch/$group" || exit
	: >"$here/$group.txtar"
	"record_$group"
done
