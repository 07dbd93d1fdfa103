package main

import "net/netip"

// These lists are model-labelled. They give each operator's autonomous system numbers.
//
// Networks through which people browse are left out on purpose: Cloudflare, Fastly and Akamai's
// CDN carry iCloud Private Relay; Zscaler, Forcepoint and Fortinet carry offices; and M247 and
// Datacamp carry consumer VPNs.
var (
	hosting = map[string][]int{
		"Alibaba Cloud": {37963, 45102, 134963},
		"Amazon":        {8987, 14618, 16509},
		"ColoCrossing":  {36352},
		"Contabo":       {40021, 51167, 141995},
		"DigitalOcean":  {14061},
		"GoDaddy":       {26496, 398101},
		"Google":        {15169, 19527, 396982},
		"Hetzner":       {24940, 212317, 213230, 215859},
		"Hivelocity":    {29802},
		"Hostinger":     {47583},
		"Huawei Cloud":  {55990, 136907},
		"IBM Cloud":     {36351},
		"IONOS":         {8560},
		"Leaseweb":      {7203, 16265, 19148, 27411, 28753, 30633, 59253, 60781, 205544, 394380, 395954, 396190, 396362},
		"Linode":        {63949},
		"Microsoft":     {8069, 8070, 8075},
		"netcup":        {197540},
		"Oracle Cloud":  {31898},
		"OVHcloud":      {16276},
		"Rackspace":     {15395, 19994, 27357, 33070},
		"Scaleway":      {12876},
		"Tencent Cloud": {45090, 132203},
		"Unified Layer": {46606},
		"UpCloud":       {202053},
		"Vultr":         {20473},
	}

	mailSecurity = map[string][]int{
		"AppRiver and Zix": {13380, 53780, 59519},
		"Barracuda":        {15324},
		"Cisco IronPort":   {16417, 30215, 30238, 40427},
		"Hornetsecurity":   {401943},
		"Mimecast":         {30031, 33538, 37235, 39588, 42427, 60492, 136792, 208638, 397726},
		"Proofpoint":       {13916, 22843, 26211, 52129},
		"Retarus":          {48328},
		"Trend Micro":      {16880},
	}
)

// microsoftMail has the ranges of Exchange Online Protection, from Microsoft's list of Microsoft 365
// endpoints. They share an autonomous system with Azure, so no number can select them.
var microsoftMail = []span{
	between("40.92.0.0", "40.95.255.255"),
	between("40.107.0.0", "40.107.255.255"),
	between("52.100.0.0", "52.103.255.255"),
	between("104.47.0.0", "104.47.127.255"),
	between("2a01:111:f400::", "2a01:111:f400:ffff:ffff:ffff:ffff:ffff"),
	between("2a01:111:f403::", "2a01:111:f403:ffff:ffff:ffff:ffff:ffff"),
}

func between(first, last string) span {
	return span{netip.MustParseAddr(first), netip.MustParseAddr(last)}
}
