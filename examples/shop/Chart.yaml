apiVersion: v2
name: shop
description: The chart of hookfilter's guide
version: 1.0.0
