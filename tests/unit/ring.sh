# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The ring and the decoder, on the host and under sanitizers.

host_millions_of_records_add_up_under_asan_and_ubsan() {
	ring-stress-asan "$(size 3000000 10000000)" 1
}

# ThreadSanitizer cannot cope with the wider address randomisation of newer kernels.
host_millions_of_records_add_up_under_tsan() {
	setarch -R ring-stress-tsan "$(size 3000000 10000000)" 2
}

host_the_decoder_gives_whole_events_and_skips_unknown_records() {
	decode-test whole
}

host_the_decoder_rejects_stale_ids() {
	decode-test stale
}

host_the_decoder_survives_damaged_records() {
	decode-test damaged
}
