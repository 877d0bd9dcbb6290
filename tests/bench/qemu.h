/* SPDX-License-Identifier: GPL-2.0-only */
/* Debian has no package with the header for QEMU's plugins, so these are the calls that we need. */
#ifndef BENCH_QEMU_H
#define BENCH_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct block;
struct translated;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, struct block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct translated *instruction,
					    void (*call)(unsigned int, void *), int flags,
					    void *argument);
void qemu_plugin_register_vcpu_mem_cb(struct translated *instruction,
				      void (*call)(unsigned int, uint32_t, uint64_t, void *),
				      int flags, int directions, void *argument);
void qemu_plugin_reset(uint64_t id, void (*then)(uint64_t));
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct translated *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
size_t qemu_plugin_insn_data(const struct translated *instruction, void *to, size_t room);
uint64_t qemu_plugin_insn_vaddr(const struct translated *instruction);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

#define READS_AND_WRITES	3

#endif
