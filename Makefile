# Every target is for development, so none may reach a cluster that this shell happens to name.
unexport KAFKA_BOOTSTRAP_SERVERS SCHEMA_REGISTRY_URL
LOCAL_KAFKA := KAFKA_BOOTSTRAP_SERVERS=127.0.0.1:9092 SCHEMA_REGISTRY_URL=http://127.0.0.1:8081/apis/ccompat/v6

# This adds the tools that infra/local/need installed.
export PATH := $(shell bash -c 'source infra/local/common.sh; echo "$$PATH"')

INSTALLED := node_modules/.package-lock.json
STOCKLINE := node dist/cli/main.js
# Benchmarks, soaks and generators are TypeScript outside the build, and tsx runs them from source.
RUN := npx tsx

.PHONY: help demo demo-kafka build up down tools bench soak chaos k8s fixtures
.PHONY: test check up-with-tools test-unit test-kafka test-long test-newest-node
MAKEFLAGS += --no-print-directory

help: ## List the targets. ARGS adds arguments, as in: make demo ARGS='--seconds 30'
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' Makefile

demo: build ## Run the whole pipeline with sample traffic; needs only Node
	@$(STOCKLINE) demo $(ARGS)

demo-kafka: build up ## The same on Apache Kafka, with a process for each service
	@$(LOCAL_KAFKA) $(STOCKLINE) demo $(ARGS)

build: $(INSTALLED) ## Install the dependencies and compile to dist/
	@npm run --silent build

up: ## Start Apache Kafka and a schema registry on loopback
	@infra/local/up

down: ## Stop them, and keep their data in .local/
	@infra/local/down

tools: ## Install the programs that the tests use, where they are missing
	@infra/local/need javac mvn kcat openssl chromium promtool kustomize >/dev/null
	@infra/local/strimzi/topic-crd >/dev/null
	@infra/local/shopify-schema >/dev/null

# The steps run in pairs, because a compile uses one core and the suites on Kafka mostly wait.
test: ## Lint, check the types and run the jest suites, those on Kafka included
ifdef ARGS
	@$(MAKE) -j 2 check up-with-tools
	npx jest $(ARGS)
else
	@$(MAKE) -j 2 check test-newest-node
	@$(MAKE) -j 2 test-kafka test-unit
endif

check: build ## Lint, and check the types
	npm run --silent lint
	npm run --silent types

# Both may install packages, so they cannot run at once.
up-with-tools: tools
	@infra/local/up

test-unit:
	npx jest --selectProjects unit --maxWorkers 100%

test-kafka:
	npx jest --selectProjects kafka --runInBand

test-long: tools build ## Run the suites that take minutes each: planted bugs, installs of the package, a short chaos run
	npx jest --selectProjects long --runInBand

# Of the end-to-end suites, only some that start processes or open stored files are run again.
test-newest-node: up-with-tools ## Install with the newest long-term Node and no compiler, and run the unit suites there
	infra/local/on-newest-node npx jest --selectProjects unit --maxWorkers 100% \
	  --testPathIgnorePatterns node_modules '<rootDir>/test/(?!formats|gateway/api)'

bench: build up ## Measure Stockline against Kafka Streams
	$(RUN) test/bench/main.ts $(ARGS)

soak: $(INSTALLED) ## Run 10,000 seeds of the fault simulator
	npx tsc -p test/simulation
	node .local/simulation/test/simulation/soak.js $(ARGS)

chaos: build ## Break three real brokers and every service under load, and check that nothing is lost
	@infra/local/need kcat >/dev/null
	$(RUN) test/chaos/main.ts $(ARGS)

k8s: $(INSTALLED) ## Write the Strimzi topics, KEDA scalers and PrometheusRule under k8s/ again
	$(RUN) k8s/generate/main.ts

fixtures: $(INSTALLED) ## Write the stored-format fixtures of the version in package.json again
	$(RUN) test/formats/make-fixtures.ts

# A linked node_modules belongs to another checkout, which keeps it current.
$(INSTALLED): package-lock.json
	@test -L node_modules || { npm install --no-save --no-audit --no-fund && touch $@; }
