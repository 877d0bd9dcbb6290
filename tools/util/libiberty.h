/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * binutils' library of odds and ends. Some distributions give its headers a folder, and some do
 * not.
 */
#ifndef UTIL_LIBIBERTY_H
#define UTIL_LIBIBERTY_H

#define HAVE_DECL_BASENAME 1

#if __has_include("libiberty/libiberty.h")
#include <libiberty/demangle.h>
#include <libiberty/libiberty.h>
#include <libiberty/objalloc.h>
#else
#include <demangle.h>
#include <libiberty.h>
#include <objalloc.h>
#endif

#endif
