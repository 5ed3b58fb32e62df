.PHONY: up down
up: ## Start Apache Kafka and a schema registry on loopback
	@infra/local/up

down: ## Stop them, and keep their data
	@infra/local/down
