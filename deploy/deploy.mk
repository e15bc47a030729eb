# The compose stack. docs/deployment.md describes these targets.
AMBIT_IMAGE ?= ambit:local
IMAGE_DIR = bin/image
# Names the images that `make image` chose, as settings for a command.
WITH_IMAGES = env $$(cat $(IMAGE_DIR).env)

.PHONY: image images-offline up down smoke chaos

image:
	GOOS=linux $(BUILD) -o $(IMAGE_DIR)/ambit ./cmd/ambit
	deploy/image $(AMBIT_IMAGE) $(IMAGE_DIR) >$(IMAGE_DIR).env

images-offline:
	deploy/offline/build.sh
	$(MAKE) image OFFLINE=1

up: image
	$(WITH_IMAGES) deploy/stack up

# The volumes stay. `deploy/stack down -v` deletes them.
down:
	deploy/stack down

# These two have an image name of their own, so that they never replace what `make up` runs.
smoke chaos: AMBIT_IMAGE = ambit:trial

smoke: image build
	@scripts/need chromium
	$(WITH_IMAGES) deploy/smoke

chaos: image
	@scripts/need chromium
	$(WITH_IMAGES) go run ./deploy/chaos $(CHAOS_FLAGS)
